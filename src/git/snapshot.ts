import path from 'node:path';
import { sha256 } from '../core/digest.ts';
import { decodeLossless, encodeLossless } from '../core/utf8.ts';
import { bytePath, entriesOf, isReadable } from '../os/files.ts';
import { submodulePaths } from '../os/repository.ts';
import { ABSENT, nestedEntry, setEntries, type TreeEntry } from './change.ts';
import type { Git } from './git.ts';
import type { PrivateObjects } from './objects.ts';
import { type FileStatus, rawHashes, readStatus, withSameBytes } from './status.ts';
import { submodulesOf } from './submodules.ts';

/** The working tree at one moment. `tree` is the commit itself when nothing is uncommitted. */
export interface Snapshot {
  commit: string;
  tree: string;
  /** What git left out, and what it took in without tracking, with a character for each byte. A folder ends in a slash. */
  ignored?: string[];
  untracked?: string[];
}

const asStored = (file: string): string => encodeLossless(file).toString('latin1');
const fromStored = (file: string): string => decodeLossless(Buffer.from(file, 'latin1'));

/** Whether a file is one of the entries, or lies in one. */
function among(entries: string[]): (file: string) => boolean {
  const set = new Set(entries);
  return (file) => set.has(file) || [...file.matchAll(/\//g)].some(({ index }) => set.has(file.slice(0, index + 1)));
}

/** A digest of what is uncommitted in a submodule, if anything is. New files that the parent would ignore do not count. */
async function editsIn(parent: Git, folder: string): Promise<string | undefined> {
  const git = parent.at(path.join(parent.root, folder));
  const files = (await readStatus(git)).files.filter(({ kind }) => kind !== 'ignored');
  const input = encodeLossless(files.map((file) => `${folder}/${file.path}\0`).join(''));
  const ignored = new Set((await parent.try(['check-ignore', '--no-index', '-z', '--stdin'], { input }))?.split('\0'));
  const same = await withSameBytes(git, files);
  const edits = files.filter(
    (file) => !same.includes(file) && !(file.kind === 'untracked' && ignored.has(`${folder}/${file.path}`)),
  );
  if (edits.length === 0) return undefined;
  const deeper = edits.filter(({ submodule }) => /^S.(M|.U)/.test(submodule)).map((file) => editsIn(git, file.path));
  const hashes = await rawHashes(git, edits);
  return sha256(JSON.stringify([edits.map((file) => [file, hashes.get(file)]), await Promise.all(deeper)]));
}

/** Git does not look into a submodule that is not checked out, so it would miss files that were written there. */
async function filledSubmodules(git: Git): Promise<string[]> {
  const filled = submodulePaths(git.root).filter((folder) => {
    const names = entriesOf(path.join(git.root, folder)).map(({ name }) => name);
    return names.length > 0 && !names.includes('.git');
  });
  return filled.length > 0 ? [...(await submodulesOf(git, 'HEAD')).keys()].filter((one) => filled.includes(one)) : [];
}

async function nestedEntries(
  git: Git,
  files: FileStatus[],
  dirty: string[],
  length: number,
): Promise<[string, TreeEntry][]> {
  const repositories = dirty.filter((file) => file.endsWith('/')).map((folder) => folder.slice(0, -1));
  const entries = [...repositories, ...(await filledSubmodules(git))].map((folder): [string, TreeEntry] => [
    folder,
    nestedEntry(length),
  ]);
  for (const { path: folder } of files.filter(({ submodule }) => /^S.(M|.U)/.test(submodule))) {
    const digest = await editsIn(git, folder);
    if (digest) entries.push([folder, nestedEntry(length, digest)]);
  }
  return entries;
}

export async function takeSnapshot(
  objects: PrivateObjects,
  ours: (file: string) => boolean,
  since: Pick<Snapshot, 'ignored' | 'untracked'> = {},
): Promise<Snapshot> {
  const { git } = objects;
  const { commit, files: all } = await readStatus(git);
  const files = all.filter((file) => !ours(file.path));
  const unchanged = new Set((await withSameBytes(git, files)).filter((file) => !file.modeChanged));
  const paths = (kind: FileStatus['kind']): string[] =>
    files.filter((file) => file.kind === kind && !unchanged.has(file)).map((file) => file.path);

  const ignored = paths('ignored');
  const wasIgnored = among(since.ignored?.map(fromStored) ?? []);
  const untracked = [
    ...paths('untracked').filter((file) => !wasIgnored(file) && isReadable(bytePath(git.root, file))),
    ...(since.untracked?.map(fromStored) ?? []).filter(among(ignored)),
  ];
  const dirty = [...paths('changed'), ...untracked];
  const hashLength = commit.length || 40;
  const nested = await nestedEntries(git, files, dirty, hashLength);
  const lists = { ignored: ignored.map(asStored), untracked: untracked.map(asStored) };
  if (commit && dirty.length + nested.length === 0) return { commit, tree: commit, ...lists };

  // Git cannot look for a deleted file where a link has taken its folder's place.
  const deleted = new Set(files.filter(({ state }) => /^[^U]D$/.test(state)).map((file) => file.path));
  const names = dirty.filter((file) => !file.endsWith('/') && !deleted.has(file)).map((file) => `${file}\0`);
  const tree = await objects.edit(undefined, [
    setEntries([...deleted].map((file) => [file, { mode: ABSENT, blob: '0'.repeat(hashLength) }])),
    [['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], encodeLossless(names.join(''))],
    setEntries(nested),
  ]);
  return { commit, tree, ...lists };
}
