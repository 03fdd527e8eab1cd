import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import type { Git } from '../git/git.ts';
import { existingPath } from '../os/files.ts';
import { gitFolders, isGitFolder, readText, withoutCredentials } from './repository.ts';

// Git replaces its files by renaming, which undoes a mount. So these stand-ins are mounted anew for each command.

/** Every file that git reads settings from, in these repositories or for this user. */
export async function configFiles(git: Git, repositories: string[]): Promise<string[]> {
  const listing = (await git.try(['config', '--list', '--name-only', '--show-origin', '-z'])) ?? '';
  const origins = listing.split('\0').flatMap((field) => (field.startsWith('file:') ? [field.slice(5)] : []));
  const local = repositories.map(gitFolders).flatMap(({ own, common }) => [
    path.join(common, 'config'),
    path.join(own, 'config.worktree'),
    // Those of submodules that are not checked out.
    ...configsBelow(path.join(common, 'modules')),
  ]);
  return [...new Set([...origins, ...local].flatMap((file) => existingPath(path.resolve(git.root, file)) ?? []))];
}

function configsBelow(folder: string): string[] {
  if (isGitFolder(folder)) {
    return [path.join(folder, 'config'), ...configsBelow(path.join(folder, 'modules'))];
  }
  if (!fs.existsSync(folder) || !fs.lstatSync(folder).isDirectory()) return [];
  return fs.readdirSync(folder).flatMap((name) => configsBelow(path.join(folder, name)));
}

/** Stand-ins without the credentials, for the files that hold some, as pairs of stand-in and original. */
export function cleanConfigs(files: string[], folder: string): [string, string][] {
  return files.flatMap((file, index): [string, string][] => {
    const text = readText(file);
    const clean = withoutCredentials(text);
    if (clean === text) return [];
    fs.writeFileSync(path.join(folder, `config-${index}`), clean);
    return [[path.join(folder, `config-${index}`), file]];
  });
}

/**
 * A tracked file that is hidden looks emptied, and `git diff` would print what it held. The returned function gives
 * a stand-in for the index, in which such files are marked as not to be looked at.
 */
export async function quietIndex(
  git: Git,
  hidden: string[],
  folder: string,
): Promise<() => Promise<[string, string][]>> {
  const names = hidden.filter((file) => isInside(git.root, file)).map((file) => path.relative(git.root, file) || '.');
  const listTracked = (): Promise<string | undefined> =>
    git.try(['ls-files', '-z', '--', ...names], { env: { GIT_LITERAL_PATHSPECS: '1' } });
  if (names.length === 0 || !(await listTracked())) return async () => [];

  const index = path.join(gitFolders(path.join(git.root, '.git')).own, 'index');
  const versions = new Map<string, Promise<unknown>>();
  return async () => {
    const stat = fs.statSync(index, { throwIfNoEntry: false });
    if (!stat) return [];
    const standIn = path.join(folder, `index-${stat.ino}-${stat.mtimeMs}`);
    const make = async (): Promise<unknown> => {
      fs.copyFileSync(index, standIn);
      // Git compares files with the index's own time.
      fs.utimesSync(standIn, stat.atime, stat.mtime);
      const options = { env: { GIT_INDEX_FILE: standIn }, input: (await listTracked()) || '' };
      return options.input && git.try(['update-index', '--skip-worktree', '-z', '--stdin'], options);
    };
    if (!versions.has(standIn)) versions.set(standIn, make());
    await versions.get(standIn);
    return [[standIn, index]];
  };
}
