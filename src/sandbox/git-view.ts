import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import type { Git } from '../git/git.ts';
import { existingPath } from '../os/files.ts';
import { gitFolders, isGitFolder, readText, withoutCredentials } from '../os/repository.ts';

// Git replaces its files by renaming, which undoes a mount. So these overrides are mounted anew for each command.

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

/** Copies without the credentials, for the files that hold some, as pairs of copy and original. */
export function configOverrides(files: string[], folder: string): [string, string][] {
  return files.flatMap((file, index): [string, string][] => {
    const text = readText(file);
    const clean = withoutCredentials(text);
    if (clean === text) return [];
    fs.writeFileSync(path.join(folder, `config-${index}`), clean);
    return [[path.join(folder, `config-${index}`), file]];
  });
}

async function trackedAmong(git: Git, files: string[]): Promise<string> {
  const names = files.filter((file) => isInside(git.root, file)).map((file) => path.relative(git.root, file) || '.');
  if (names.length === 0) return '';
  return (await git.try(['ls-files', '-z', '--', ...names], { env: { GIT_LITERAL_PATHSPECS: '1' } })) ?? '';
}

/** Tells git to take these files as unchanged. A hidden one looks emptied, and `git diff` would print what it held. */
export async function skipWorktree(git: Git, files: string[], env = {}): Promise<void> {
  const input = await trackedAmong(git, files);
  if (input) await git.try(['update-index', '--skip-worktree', '-z', '--stdin'], { env, input });
}

/** The returned function gives an override for the current index, in which the hidden files are skipped. */
export async function indexOverride(
  git: Git,
  hidden: string[],
  folder: string,
): Promise<() => Promise<[string, string][]>> {
  if (!(await trackedAmong(git, hidden))) return async () => [];

  const index = path.join(gitFolders(path.join(git.root, '.git')).own, 'index');
  const versions = new Map<string, Promise<unknown>>();
  return async () => {
    const stat = fs.statSync(index, { throwIfNoEntry: false });
    if (!stat) return [];
    const override = path.join(folder, `index-${stat.ino}-${stat.mtimeMs}`);
    const make = async (): Promise<unknown> => {
      fs.copyFileSync(index, override);
      // Git compares files with the index's own time.
      fs.utimesSync(override, stat.atime, stat.mtime);
      return skipWorktree(git, hidden, { GIT_INDEX_FILE: override });
    };
    if (!versions.has(override)) versions.set(override, make());
    await versions.get(override);
    return [[override, index]];
  };
}
