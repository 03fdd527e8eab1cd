// With Git LFS a tree holds only pointers, so their content has to travel beside the patch.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../core/digest.ts';
import { writeAtomic } from '../os/files.ts';
import { gitFolders } from '../os/repository.ts';
import type { Git } from './git.ts';
import { gitSettings } from './settings.ts';

/** In base64, by its SHA-256. */
export type LfsContent = Record<string, string>;

export const LONGEST_POINTER = 1024;

const POINTER =
  /^\w+ blob \d+\nversion https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n/gm;

/** The objects that are named by the pointers in the output of `git cat-file --batch`. */
export const pointersIn = (batch: string): string[] => Array.from(batch.matchAll(POINTER), ([, oid = '']) => oid);

export const lfsStorage = async (git: Git): Promise<string> =>
  path.resolve(gitFolders(path.join(git.root, '.git')).common, (await gitSettings(git)).lfsStorage);

export const lfsFile = (storage: string, oid: string): string =>
  path.join(storage, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);

/** The content of those objects, or nothing if there is none or it is over `limit` bytes. */
export function loadLfs(storage: string, oids: string[], limit: number): LfsContent | undefined {
  const found = oids.filter((oid) => fs.existsSync(lfsFile(storage, oid)));
  const size = found.reduce((sum, oid) => sum + fs.statSync(lfsFile(storage, oid)).size, 0);
  if (found.length === 0 || size > limit) return undefined;
  return Object.fromEntries(found.map((oid) => [oid, fs.readFileSync(lfsFile(storage, oid), 'base64')]));
}

/** Content goes under its own digest, so what was damaged on the way is simply missing. */
export function storeLfs(storage: string, content: LfsContent): void {
  for (const encoded of Object.values(content)) {
    const bytes = Buffer.from(encoded, 'base64');
    const file = lfsFile(storage, sha256(bytes));
    if (!fs.existsSync(file)) writeAtomic(file, bytes);
  }
}
