import fs from 'node:fs';
import path from 'node:path';
import type { SandboxLevel } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { openGit } from '../git/git.ts';
import { type Env, homeOf, trustedPath } from '../os/env.ts';
import { existingPath, scratchPath } from '../os/files.ts';
import { scanWorkspace } from '../os/scan.ts';
import { copyRepository, copyTree, redirectLinks } from './copy.ts';
import { skipWorktree } from './git-view.ts';
import { startReaper } from './reaper.ts';

export interface ForkOptions {
  /** The level of the shells that will be opened on it. */
  level: SandboxLevel;
  env: Env;
  /** The files that `paths.secret` names are left out, and so are the absolute paths in `hidden`. */
  policy: Policy;
  hidden: string[];
  /** False leaves out every file that git does not track, ignored ones too. */
  untracked?: boolean;
  signal?: AbortSignal;
}

/** A throw-away copy of a workspace, with a repository of its own. It is removed even if the runner is killed. */
export interface Fork {
  /** A real path, at which the runner and commands see the same files. */
  root: string;
  /** The roots that it descends from, nearest first. Sandboxed commands find this fork at those paths too. */
  ancestors: string[];
  /** The links through which its repositories borrow their ancestors' objects. */
  objectLinks: string[];
  /** Close its shells and dispose of its own forks first. */
  dispose(): Promise<void>;
}

/** `source` is the real path of a workspace, or another fork. */
export async function createFork(source: string | Fork, options: ForkOptions): Promise<Fork> {
  const { env, policy, signal } = options;
  const parent = typeof source === 'string' ? { root: source, ancestors: [], objectLinks: [] } : source;
  const from = parent.root;
  const PATH = trustedPath(env, parent.ancestors.at(-1) ?? from);
  const folder = scratchPath(env.TMPDIR, parent.ancestors.at(-1) ?? from);
  const root = path.join(folder, 'tree', path.basename(from));
  const inFork = (file: string): string => path.join(root, path.relative(from, file));
  const reaper = await startReaper(folder, PATH);
  try {
    const { secret, repositories } = scanWorkspace({ workspace: from, home: homeOf(env), policy });
    const hidden = [...secret, ...options.hidden].flatMap((file) => existingPath(file) ?? []);
    const listing = ['ls-files', '-z', '--others', '--directory'];
    const others = options.untracked === false ? await openGit(from, { ...env, PATH }, signal).run(listing) : '';
    const untracked = others.split('\0').flatMap((name) => (name ? path.resolve(from, name) : []));
    await copyTree(from, root, [...hidden, ...repositories, ...untracked], { PATH, signal });
    await redirectLinks(from, root, { PATH, signal });

    const objectLinks = [...parent.objectLinks];
    for (const dotGit of repositories.filter((file) => fs.existsSync(path.dirname(inFork(file))))) {
      const link = path.join(folder, `objects-${objectLinks.length}`);
      if (await copyRepository(dotGit, inFork(dotGit), link, { PATH, signal })) objectLinks.push(link);
    }
    const omitted = hidden.filter((file) => isInside(from, file)).map(inFork);
    await skipWorktree(openGit(root, { ...env, PATH }, signal), omitted);
    return { root, ancestors: [from, ...parent.ancestors], objectLinks, dispose: reaper.close };
  } catch (error) {
    await reaper.close();
    throw error;
  }
}

/** Where a path of the workspace, or of any other ancestor, lies in the fork. Other paths stay as they are. */
export function pathInFork(fork: Fork | undefined, file: string): string {
  const ancestor = fork?.ancestors.find((root) => isInside(root, file));
  return fork && ancestor ? path.join(fork.root, path.relative(ancestor, file)) : file;
}
