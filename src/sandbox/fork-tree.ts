import fs from 'node:fs';
import path from 'node:path';
import type { SandboxLevel } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { openGit } from '../git/git.ts';
import { type Env, homeOf } from '../os/env.ts';
import { entriesOf, existingPath } from '../os/files.ts';
import { gitFolders, isGitFolder, readText, withoutCredentials } from '../os/repository.ts';
import { scanWorkspace, walk } from '../os/scan.ts';
import { copyTree } from './copy.ts';
import { skipWorktree } from './git-view.ts';
import type { FolderLayer } from './layers.ts';
import { isOwn, type PrivateHome } from './stores.ts';

interface ForkTreeOptions {
  from: string;
  root: string;
  /** For what the tree needs beside it. */
  folder: string;
  parent?: { home: PrivateHome };
  level: SandboxLevel;
  env: Env;
  policy: Policy;
  hidden: string[];
  untracked?: boolean;
  copy?: boolean;
  signal?: AbortSignal;
}

interface ForkedTree {
  /** The folders that are still to be filled. */
  layers: FolderLayer[];
  objectLinks: string[];
  omitted: string[];
}

/** An overlay can be emptied but not removed. So small folders are copied, and so are those that builds remove. */
const LARGE = 1000;
const BUILD_OUTPUT = /\/(build|dist|out|target|coverage|\.next)$/;
/** What a repository needs to know its branches and its changes. The objects are borrowed, not copied. */
const GIT_STATE = /^(HEAD|index|sharedindex\..*|refs|packed-refs|reftable|shallow|info|config\.worktree)$/;

/** Copies a tree without its secrets, and gives each repository in it a `.git` of its own. */
export async function forkTree(options: ForkTreeOptions): Promise<ForkedTree> {
  const { from, root, env, policy, signal } = options;
  const inFork = (file: string): string => path.join(root, path.relative(from, file));
  const { secret, repositories } = scanWorkspace({ workspace: from, home: homeOf(env), policy });
  const hidden = [...secret, ...options.hidden].flatMap((file) => [file, existingPath(file) ?? file]);
  const special = [...new Set([...hidden, ...repositories])].filter((file) => isInside(from, file));
  const untracked = options.untracked === false ? await listOthers(repositories, [], options) : [];
  const overlays = options.level !== 'none' && options.untracked !== false && !options.copy;
  const ignored = overlays ? await listOthers(repositories, ['--ignored', '--exclude-standard'], options) : [];

  const skipped = new Set([...special, ...untracked]);
  const layers: FolderLayer[] = [];
  const isLayer = (folder: string): boolean =>
    options.parent?.home.layers.stacks.has(folder) ||
    (ignored.some((top) => isInside(top, folder) && !isBuildOutput(top)) &&
      !special.some((file) => isInside(folder, file)) &&
      worthOverlaying(folder));
  await copyTree(from, root, {
    signal,
    retarget: (target) => (isInside(from, target) ? inFork(target) : undefined),
    filter(file, stat) {
      if (skipped.has(file)) return false;
      if (!stat.isDirectory() || !isLayer(file)) return true;
      layers.push({ at: inFork(file), source: file, method: overlays ? 'any' : 'copy' });
      return false;
    },
  });

  const objectLinks: string[] = [];
  for (const dotGit of repositories.filter((file) => fs.existsSync(path.dirname(inFork(file))))) {
    const link = path.join(options.folder, `objects-${objectLinks.length}`);
    if (!(await copyRepository(dotGit, inFork(dotGit), link))) continue;
    objectLinks.push(link);
    await skipWorktree(openGit(path.dirname(inFork(dotGit)), env, signal), hidden.map(inFork));
  }
  return { layers, objectLinks, omitted: secretFiles(from, secret) };
}

/** Those of a scan's secrets that exist in the tree, by the names that a person knows. */
export const secretFiles = (root: string, secret: string[]): string[] =>
  secret.filter((file) => isInside(root, file) && fs.existsSync(file)).map((file) => path.relative(root, file));

/** The files and whole folders that these repositories do not track. */
async function listOthers(repositories: string[], flags: string[], options: ForkTreeOptions): Promise<string[]> {
  const list = async (dotGit: string): Promise<string[]> => {
    const git = openGit(path.dirname(dotGit), options.env, options.signal);
    const args = ['ls-files', '-z', '--others', '--directory', ...flags];
    const names = (await (git.root === options.from ? git.run(args) : git.try(args))) ?? '';
    return names.split('\0').flatMap((name) => (name ? path.resolve(git.root, name) : []));
  };
  return (await Promise.all(repositories.map(list))).flat();
}

/** Cargo's is the exception: it takes gigabytes, and no build removes it. */
const isBuildOutput = (folder: string): boolean =>
  BUILD_OUTPUT.test(folder) && !fs.existsSync(path.join(folder, '.rustc_info.json'));

function worthOverlaying(folder: string): boolean {
  if (folder.includes('\ufffd') || !isOwn(folder)) return false;
  let entries = 0;
  walk(folder, () => ++entries < LARGE);
  return entries >= LARGE;
}

/** Makes `to` a repository that borrows its objects through `link`. False where `dotGit` is no repository. */
async function copyRepository(dotGit: string, to: string, link: string): Promise<boolean> {
  const { own, common } = gitFolders(dotGit);
  if (!isGitFolder(own) || !isGitFolder(common)) return false;
  fs.mkdirSync(path.join(to, 'objects/info'), { recursive: true });
  for (const folder of new Set([common, own])) {
    // A linked worktree does not share the main one's index or settings.
    const names = entriesOf(folder).filter(({ name }) => folder === own || !/^(index|config\.worktree)$/.test(name));
    for (const { name } of names.filter(({ name }) => GIT_STATE.test(name))) {
      await copyTree(existingPath(path.join(folder, name)) ?? '', path.join(to, name));
    }
  }
  for (const file of [path.join(common, 'config'), path.join(own, 'config.worktree')].filter(fs.existsSync)) {
    const config = withoutCredentials(readText(file)).replace(/^\s*(worktree|bare)\s*=.*/gim, '');
    fs.writeFileSync(path.join(to, path.basename(file)), config);
  }
  // In the sandbox the fork covers its source's path, so the objects need another.
  fs.symlinkSync(path.join(common, 'objects'), link);
  fs.writeFileSync(path.join(to, 'objects/info/alternates'), `${link}\n`);
  return true;
}
