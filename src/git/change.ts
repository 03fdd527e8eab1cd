import { encodeLossless } from '../core/utf8.ts';
import type { IndexEdit } from './objects.ts';

/** A mode of `000000` means that the file is not there. */
export interface TreeEntry {
  mode: string;
  blob: string;
}

export interface Change {
  /** Bytes that are not UTF-8 are kept, as `decodeLossless` keeps them. */
  path: string;
  before: TreeEntry;
  after: TreeEntry;
}

export const ABSENT = '000000';
export const GITLINK = '160000';

const NO_COMMIT = '1'.repeat(16);

/** No tree can hold a nested repository's files or a submodule's edits, so a link to no commit stands for them. */
export const nestedEntry = (hashLength: number, digest = ''): TreeEntry => ({
  mode: GITLINK,
  blob: (NO_COMMIT + digest).padEnd(hashLength, '1').slice(0, hashLength),
});

/** Whether the change is inside another repository, where a patch cannot follow. */
export const isNested = ({ before, after }: Change): boolean =>
  after.mode === GITLINK && (before.mode !== GITLINK || [before, after].some(({ blob }) => blob.startsWith(NO_COMMIT)));

export const hasContent = ({ mode }: TreeEntry): boolean => mode !== ABSENT && mode !== GITLINK;

export const setEntries = (entries: [file: string, TreeEntry][]): IndexEdit => [
  ['update-index', '-z', '--index-info'],
  encodeLossless(entries.map(([file, { mode, blob }]) => `${mode} ${blob}\t${file}\0`).join('')),
];
