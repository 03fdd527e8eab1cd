import fs from 'node:fs';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { decodeLossless, encodeLossless } from '../core/utf8.ts';
import { bytePath, isReadable } from '../os/files.ts';
import type { Git } from './git.ts';

export interface FileStatus {
  /** A folder, which is ignored whole or is a nested repository, ends in a slash. */
  path: string;
  kind: 'changed' | 'untracked' | 'ignored';
  /** Git's letters for the index and for the working tree. */
  state: string;
  /** For a submodule: S, then C for another commit, M for edits and U for new files. */
  submodule: string;
  /** The index's blob, and whether the working tree has another mode. */
  blob: string;
  modeChanged: boolean;
}

const STATUS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
const EVERY_FILE = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'];

/** Each kind of record, and how many fields come before its path. */
const RECORDS: Record<string, [FileStatus['kind'], number]> = {
  '1': ['changed', 8],
  u: ['changed', 10],
  '?': ['untracked', 1],
  '!': ['ignored', 1],
};

function parse(record: string): FileStatus[] {
  const fields = record.split(' ');
  const [kind, count] = RECORDS[fields[0] ?? ''] ?? [];
  if (!kind) return [];
  const [, state = '', submodule = '', , indexMode, mode, , blob = ''] = fields.slice(0, count);
  return [{ path: fields.slice(count).join(' '), kind, state, submodule, blob, modeChanged: indexMode !== mode }];
}

function explainOwner(error: unknown): never {
  const remedy = /git config --global --add safe\.directory .*/.exec(messageOf(error))?.[0];
  if (!remedy) throw error;
  throw new StageError(
    invalid(`The workspace belongs to another user, so git refuses it. Run as that user, or trust it with: ${remedy}`),
  );
}

/** `commit` is empty before the first commit. */
export async function readStatus(git: Git): Promise<{ commit: string; files: FileStatus[] }> {
  const records = decodeLossless(await git.bytes([...STATUS, ...EVERY_FILE]).catch(explainOwner)).split('\0');
  return { commit: /^# branch\.oid (\w+)$/.exec(records[0] ?? '')?.[1] ?? '', files: records.flatMap(parse) };
}

/** The blob hash of each plain file's bytes, before any filter. */
export async function rawHashes(git: Git, files: FileStatus[]): Promise<Map<FileStatus, string | undefined>> {
  const plain = files.filter(({ path }) => {
    const file = bytePath(git.root, path);
    return !/^"|[\r\n]/.test(path) && isReadable(file) && fs.lstatSync(file, { throwIfNoEntry: false })?.isFile();
  });
  if (plain.length === 0) return new Map();
  const input = encodeLossless(plain.map(({ path }) => `${path}\n`).join(''));
  const hashes = (await git.run(['hash-object', '--no-filters', '--stdin-paths'], { input })).split('\n');
  return new Map(plain.map((file, at) => [file, hashes[at]]));
}

/**
 * The files that git calls modified though they hold the committed bytes. Their mode has changed, or they were committed
 * before a rule for line ends or a filter, and are then modified in every clone.
 */
export async function withSameBytes(git: Git, files: FileStatus[]): Promise<FileStatus[]> {
  const modified = files.filter(({ state }) => state === '.M');
  const hashes = await rawHashes(git, modified);
  return modified.filter((file) => file.blob === hashes.get(file));
}
