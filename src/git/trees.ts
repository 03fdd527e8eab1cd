import fs from 'node:fs';
import { decodeLossless } from '../core/utf8.ts';
import { type Change, hasContent, setEntries, type TreeEntry } from './change.ts';
import { notCommitted } from './committed.ts';
import { type Git, unlessFailed } from './git.ts';
import { LONGEST_POINTER, lfsStorage, pointersIn } from './lfs.ts';
import { openObjects } from './objects.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { writeChanges } from './write-changes.ts';

export { ABSENT, type Change, isNested, type TreeEntry } from './change.ts';
export type { Snapshot };

type PatchForm = 'binary' | 'text';

/** Git trees as values. Nothing here touches the repository's index, refs or objects. */
export interface Trees {
  /** A file that was there at `since` stays in or out of the tree, whatever has become of .gitignore. */
  snapshot(since?: Pick<Snapshot, 'ignored' | 'untracked'>): Promise<Snapshot>;
  changes(from: string, to: string): Promise<Change[]>;
  /** As `text`, even a file that git takes for binary is given in lines. */
  patch(from: string, to: string, form?: PatchForm): Promise<Buffer>;
  patchSize(from: string, to: string): Promise<number>;
  /** The file that each part of a patch leaves, or deletes. */
  filesOf(patch: Buffer): Promise<string[]>;
  /** The texts that no file of `commit` holds. */
  notCommitted(commit: string, texts: string[]): Promise<string[]>;
  /** The blob hash of every file. */
  list(tree: string): Promise<Map<string, string>>;
  /** The entries of those of the files that the tree has. */
  entries(tree: string, files: string[]): Promise<Map<string, TreeEntry>>;
  /** The size of each entry's blob, in bytes. */
  sizes(entries: TreeEntry[]): Promise<Map<string, number>>;
  /** The Git LFS objects that the changes bring in. */
  lfsObjects(changes: Change[]): Promise<string[]>;
  lfsStorage(): Promise<string>;
  /** `tree` with those files as they were before the changes. */
  revert(tree: string, changes: Change[]): Promise<string>;
  /** Undefined when the patch does not fit. */
  apply(tree: string, patch: Buffer, direction: 'forward' | 'reverse'): Promise<string | undefined>;
  /** Turns the working tree from one tree into the other. Its files keep their permissions. */
  move(from: string, to: string): Promise<void>;
}

const PATCH = ['diff-tree', '-r', '-p', '-M', '--full-index', '--no-ext-diff', '--no-textconv'];
const APPLY = ['apply', '--cached', '--whitespace=nowarn', '--no-ignore-whitespace'];

const lines = (entries: TreeEntry[]): string => entries.map(({ blob }) => `${blob}\n`).join('');

/**
 * New objects go to `folder`. The files for which `ours` is true are the runner's own, and never count as changes.
 * For a fork, `origin` is the repository that it was made from.
 */
export function openTrees(git: Git, folder: string, ours: (file: string) => boolean, origin = git): Trees {
  const objects = openObjects(git, folder, origin);
  const read = async (args: string[], input?: string | Buffer): Promise<string> =>
    decodeLossless(await git.bytes(args, { ...(await objects.options()), input }));

  const records = async (tree: string): Promise<Iterable<string[]>> =>
    (await read(['ls-tree', '-r', '-z', tree])).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g);

  /** Through a file, so that a large patch is in memory once at most. */
  const withPatch = <T>(from: string, to: string, form: PatchForm, use: (file: string) => T): Promise<T> =>
    objects.withFile(async (file) => {
      await read([...PATCH, `--${form}`, '--ignore-submodules=none', `--output=${file}`, from, to]);
      return use(file);
    });

  const trees: Trees = {
    snapshot: (since) => takeSnapshot(objects, ours, since),

    async changes(from, to) {
      if (from === to) return [];
      const output = await read([
        'diff-tree',
        '-r',
        '-z',
        '--raw',
        '--no-renames',
        '--ignore-submodules=none',
        from,
        to,
      ]);
      return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)]
        .map(([, oldMode = '', mode = '', oldBlob = '', blob = '', file = '']) => ({
          path: file,
          before: { mode: oldMode, blob: oldBlob },
          after: { mode, blob },
        }))
        .filter((change) => !ours(change.path));
    },

    patch: async (from, to, form = 'binary') =>
      from === to ? Buffer.alloc(0) : withPatch(from, to, form, (file) => fs.readFileSync(file)),

    patchSize: (from, to) => withPatch(from, to, 'binary', (file) => fs.statSync(file).size),

    async filesOf(patch) {
      const records = (await read(['apply', '--numstat', '-z', '--whitespace=nowarn'], patch)).split('\0').slice(0, -1);
      return records.map((record) => record.split('\t').slice(2).join('\t'));
    },

    notCommitted: (commit, texts) => notCommitted(git, commit, texts),

    async list(tree) {
      const blobs = new Map<string, string>();
      for (const [, , blob = '', file = ''] of await records(tree)) if (!ours(file)) blobs.set(file, blob);
      return blobs;
    },

    async entries(tree, files) {
      const [wanted, found] = [new Set(files), new Map<string, TreeEntry>()];
      for (const [, mode = '', blob = '', file = ''] of await records(tree)) {
        if (wanted.has(file)) found.set(file, { mode, blob });
      }
      return found;
    },

    async sizes(entries) {
      const input = lines(entries.filter(hasContent));
      const output = input && (await read(['cat-file', '--batch-check'], input));
      return new Map(
        Array.from(output.matchAll(/^(\w+) blob (\d+)$/gm), ([, blob = '', size]) => [blob, Number(size)]),
      );
    },

    async lfsObjects(changes) {
      const moved = new Set(changes.map(({ before }) => before.blob));
      const added = changes.map(({ after }) => after).filter(({ blob }) => !moved.has(blob));
      const sizes = await trees.sizes(added);
      const input = lines(added.filter(({ blob }) => (sizes.get(blob) ?? Infinity) < LONGEST_POINTER));
      return input ? [...new Set(pointersIn(await read(['cat-file', '--batch'], input)))] : [];
    },

    lfsStorage: () => lfsStorage(origin),

    revert: async (tree, changes) =>
      changes.length === 0 ? tree : objects.edit(tree, [setEntries(changes.map(({ path, before }) => [path, before]))]),

    apply: (tree, patch, direction) =>
      objects.edit(tree, [[[...APPLY, ...(direction === 'reverse' ? ['-R'] : [])], patch]]).catch(unlessFailed),

    move: async (from, to) => writeChanges(objects, await trees.changes(from, to)),
  };
  return trees;
}
