import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { remove } from '../os/files.ts';
import { type Git, type GitOptions, unlessFailed } from './git.ts';

/** The working tree at one moment. `tree` is the commit itself when nothing is uncommitted. */
export interface Snapshot {
  commit: string;
  tree: string;
  /** What git left out, and what it took in without tracking. A folder ends in a slash. */
  ignored?: string[];
  untracked?: string[];
}

/** A mode of `000000` means that the file is not there. */
export interface TreeEntry {
  mode: string;
  blob: string;
}

export interface Change {
  path: string;
  before: TreeEntry;
  after: TreeEntry;
}

export const ABSENT = '000000';
const GITLINK = '160000';

/** Whether the change is inside another repository, where a patch cannot follow. */
export const isNested = ({ before, after }: Change): boolean =>
  after.mode === GITLINK && (before.mode !== GITLINK || /^1+$/.test(after.blob));

/** Git trees as values. Nothing here touches the repository's index, refs or objects. */
export interface Trees {
  /** A file that was there at `since` stays in or out of the tree, whatever has become of .gitignore. */
  snapshot(since?: Pick<Snapshot, 'ignored' | 'untracked'>): Promise<Snapshot>;
  changes(from: string, to: string): Promise<Change[]>;
  patch(from: string, to: string): Promise<Buffer>;
  /** The blob hash of every file. */
  list(tree: string): Promise<Map<string, string>>;
  /** `tree` with those files as they were before the changes. */
  revert(tree: string, changes: Change[]): Promise<string>;
  /** Undefined when the patch does not fit. */
  apply(tree: string, patch: Buffer, direction: 'forward' | 'reverse'): Promise<string | undefined>;
  /** Turns the working tree from one tree into the other. */
  move(from: string, to: string): Promise<void>;
}

const fields = (output: string): string[] => output.split('\0').slice(0, -1);

function explainOwner(error: unknown): never {
  const remedy = /git config --global --add safe\.directory .*/.exec(messageOf(error))?.[0];
  if (!remedy) throw error;
  throw new StageError(
    invalid(`The workspace belongs to another user, so git refuses it. Run as that user, or trust it with: ${remedy}`),
  );
}

/** Whether a file is one of the entries, or lies in one. */
function among(entries: string[] = []): (file: string) => boolean {
  const set = new Set(entries);
  return (file) => set.has(file) || [...file.matchAll(/\//g)].some(({ index }) => set.has(file.slice(0, index + 1)));
}

/** How many fields come before the path in each kind of `git status --porcelain=v2` record. */
const STATUS_FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1, '!': 1 };

const STATUS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
const EVERY_FILE = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=untracked'];
const PATCH = ['diff-tree', '-r', '-p', '-M', '--binary', '--full-index', '--no-ext-diff', '--no-textconv'];
const APPLY = ['apply', '--whitespace=nowarn', '--no-ignore-whitespace'];

/** New objects go to `objects`. The files for which `ours` is true are the runner's own, and never count as changes. */
export function openTrees(git: Git, objects: string, ours: (file: string) => boolean): Trees {
  let places: Promise<{ index: string; env: Record<string, string> }> | undefined;

  function locate(): NonNullable<typeof places> {
    places ??= git.run(['rev-parse', '--git-path', 'index', '--git-path', 'objects']).then((output) => {
      const [index = '', shared] = output.split('\n').map((file) => path.resolve(git.root, file));
      fs.mkdirSync(objects, { recursive: true });
      return {
        index,
        env: { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(shared) },
      };
    });
    return places;
  }

  const read = async (args: string[]): Promise<Buffer> => git.bytes(args, await locate());

  /** Edits a private index that starts as `tree`, or as the repository's own, and gives the tree that results. */
  async function edit(tree: string | undefined, edits: [string[], GitOptions['input']][]): Promise<string> {
    const { index, env: objectEnv } = await locate();
    const env = { ...objectEnv, GIT_INDEX_FILE: path.join(objects, `index-${randomUUID()}`) };
    try {
      if (tree) await git.run(['read-tree', tree], { env });
      // Git goes by the index's own time to tell which of its entries it can trust.
      else if (fs.existsSync(index)) fs.cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
      for (const [args, input] of edits) if (input?.length) await git.run(args, { env, input });
      return (await git.run(['write-tree'], { env })).trim();
    } finally {
      remove(env.GIT_INDEX_FILE);
    }
  }

  const setEntries = (entries: [string, TreeEntry][]): [string[], string] => [
    ['update-index', '-z', '--index-info'],
    entries.map(([file, { mode, blob }]) => `${mode} ${blob}\t${file}\0`).join(''),
  ];

  const trees: Trees = {
    async snapshot(since) {
      // Names go back to git byte for byte, since they need not be UTF-8.
      const records = fields((await git.bytes([...STATUS, ...EVERY_FILE]).catch(explainOwner)).toString('latin1'));
      const commit = /^# branch\.oid (\w+)$/.exec(records[0] ?? '')?.[1] ?? '';
      const paths = (kinds: RegExp): string[] =>
        records
          .filter((record) => kinds.test(record))
          .map((record) => record.split(' ').slice(STATUS_FIELDS[record.charAt(0)]).join(' '))
          .filter((file) => !ours(Buffer.from(file, 'latin1').toString()));
      const ignored = paths(/^!/);
      const [wasIgnored, isIgnored] = [among(since?.ignored), among(ignored)];
      const untracked = [
        ...paths(/^\?/).filter((file) => !wasIgnored(file)),
        ...(since?.untracked ?? []).filter(isIgnored),
      ];
      const dirty = [...paths(/^[1u]/), ...untracked];
      if (commit && dirty.length === 0) return { commit, tree: commit, ignored, untracked };
      // No tree can hold a nested repository's files or a submodule's edits, so a link to nothing stands for them.
      const nested = [
        ...dirty.filter((file) => file.endsWith('/')).map((folder) => folder.slice(0, -1)),
        ...paths(/^1 .. S.M/),
      ];
      const files = dirty.filter((file) => !file.endsWith('/')).map((file) => `${file}\0`);
      const [args, links] = setEntries(
        nested.map((folder) => [folder, { mode: GITLINK, blob: '1'.repeat(commit.length || 40) }]),
      );
      const tree = await edit(undefined, [
        [['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], Buffer.from(files.join(''), 'latin1')],
        [args, Buffer.from(links, 'latin1')],
      ]);
      return { commit, tree, ignored, untracked };
    },

    async changes(from, to) {
      if (from === to) return [];
      const output = (await read(['diff-tree', '-r', '-z', '--raw', '--no-renames', from, to])).toString();
      return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)]
        .map(([, oldMode = '', mode = '', oldBlob = '', blob = '', file = '']) => ({
          path: file,
          before: { mode: oldMode, blob: oldBlob },
          after: { mode, blob },
        }))
        .filter((change) => !ours(change.path));
    },

    patch: async (from, to) => (from === to ? Buffer.alloc(0) : read([...PATCH, from, to])),

    async list(tree) {
      const blobs = new Map<string, string>();
      for (const record of fields((await read(['ls-tree', '-r', '-z', tree])).toString())) {
        const tab = record.indexOf('\t');
        const file = record.slice(tab + 1);
        if (!ours(file)) blobs.set(file, record.slice(record.indexOf(' ', 7) + 1, tab));
      }
      return blobs;
    },

    revert: async (tree, changes) =>
      changes.length === 0 ? tree : edit(tree, [setEntries(changes.map(({ path, before }) => [path, before]))]),

    apply: (tree, patch, direction) =>
      edit(tree, [[[...APPLY, '--cached', ...(direction === 'reverse' ? ['-R'] : [])], patch]]).catch(unlessFailed),

    async move(from, to) {
      const input = await trees.patch(from, to);
      if (input.length > 0) await git.run(APPLY, { ...(await locate()), input });
    },
  };
  return trees;
}
