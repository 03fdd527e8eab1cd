import fs from 'node:fs';
import path from 'node:path';
import { existingPath } from './files.ts';

/** Where a `.git` keeps its data. The two differ in a linked worktree. */
export interface GitFolders {
  own: string;
  common: string;
}

/** Follows a `.git` that is a file, as in a submodule or a linked worktree. */
export function gitFolders(dotGit: string): GitFolders {
  const own = follow(path.dirname(dotGit), readText(dotGit).replace(/^gitdir: /, '')) ?? dotGit;
  return { own, common: follow(own, readText(path.join(own, 'commondir'))) ?? own };
}

/** An earlier run may have left a `.git` that points anywhere. */
export const isGitFolder = (folder: string): boolean => fs.existsSync(path.join(folder, 'HEAD'));

/** What `.gitmodules` lists. An entry may have outlived its submodule. */
export const submodulePaths = (root: string): string[] =>
  Array.from(readText(path.join(root, '.gitmodules')).matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm), ([, at = '']) => at);

/** Whether this working tree is, or once was, a sparse checkout. */
export const isSparse = (root: string): boolean =>
  fs.existsSync(path.join(gitFolders(path.join(root, '.git')).own, 'info/sparse-checkout'));

/** A git configuration file without the lines and the parts of URLs in which checkouts keep their tokens. */
export const withoutCredentials = (config: string): string =>
  config
    .replace(/(?<=^|\])[ \t]*(extraheader|helper|\w*(password|token|pass))\s*=(.*\\\r?\n)*.*/gim, '')
    .replace(/(https?:\/\/)[^/\s]*@/gi, '$1');

/** Empty where the file is missing, unreadable or not a plain file. */
export function readText(file: string): string {
  try {
    return fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

const follow = (from: string, pointer: string): string | undefined =>
  pointer.trim() ? existingPath(path.resolve(from, pointer.trim())) : undefined;
