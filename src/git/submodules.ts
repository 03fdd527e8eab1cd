import fs from 'node:fs';
import path from 'node:path';
import { existingPath, inside } from '../os/files.ts';
import type { Git } from './git.ts';
import { fetchObjects } from './transfer.ts';

/** The commit of each submodule in a commit, by path. */
export async function submodulesOf(git: Git, commit: string): Promise<Map<string, string>> {
  const keys = await git.try([
    'config',
    '-z',
    '--blob',
    `${commit}:.gitmodules`,
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  const paths = Array.from((keys ?? '').matchAll(/\n([^\0]+)\0/g), ([, folder]) => `:(literal)${folder}`);
  const entries = paths.length > 0 ? await git.try(['ls-tree', '-z', commit, '--', ...paths]) : undefined;
  const links = (entries ?? '').matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g);
  return new Map(Array.from(links, ([, at = '', folder = '']) => [folder, at]));
}

/** The submodule's repository, if this working tree has it checked out. */
export function checkedOut(git: Git, folder: string): Git | undefined {
  const root = path.join(git.root, folder);
  // The path comes from a commit, which may lead it elsewhere with `..` or a link.
  const isThere = inside(git.root, root) && existingPath(root) === root && fs.existsSync(path.join(root, '.git'));
  return isThere ? git.at(root) : undefined;
}

/** From the remote that the checkout gave the submodule, and never from an address in the commit. */
export async function fetchIfMissing(git: Git, commit: string): Promise<void> {
  if ((await git.try(['cat-file', '-e', `${commit}^{tree}`])) === undefined) await fetchObjects(git, commit);
}
