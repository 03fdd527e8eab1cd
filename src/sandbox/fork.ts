import fs from 'node:fs';
import path from 'node:path';
import type { SandboxLevel } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import type { Policy } from '../gate/policy.ts';
import { type Env, trustedPath } from '../os/env.ts';
import { scratchPath } from '../os/files.ts';
import { copyTree } from './copy.ts';
import { forkTree } from './fork-tree.ts';
import { openLayers } from './layers.ts';
import { startReaper } from './reaper.ts';
import { locateInHome, type PrivateHome, sourceFolders, storeLayers, storesIn } from './stores.ts';
import { relocateVirtualenvs } from './virtualenv.ts';

export interface ForkOptions {
  /** The level of the shells that will be opened on it. Without a sandbox it is a plain copy, and HOME is the real one. */
  level: SandboxLevel;
  env: Env;
  /** The files that `paths.secret` names are left out, and so are the absolute paths in `hidden`. */
  policy: Policy;
  hidden: string[];
  /** False leaves out every file that git does not track, ignored ones too. */
  untracked?: boolean;
  /** Large ignored folders are overlaid, so they must not change in the source while the fork lasts. True copies them. */
  copy?: boolean;
  signal?: AbortSignal;
}

/** A throw-away copy of a workspace, with its own repository and HOME. It is removed even if the runner is killed. */
export interface Fork {
  /** A real path, at which the runner and commands see the same files. For ignored folders, use `locate`. */
  root: string;
  /** The roots that it descends from, nearest first. Sandboxed commands find this fork at those paths too. */
  ancestors: string[];
  /** The links through which its repositories borrow their ancestors' objects. */
  objectLinks: string[];
  /** The secret files that were left out, relative to the root. */
  omitted: string[];
  home: PrivateHome;
  /** The package stores, which file tools may read through `locate`. */
  stores: string[];
  /** A path at which the runner finds what commands have at `file`, in the tree or under HOME. */
  locate(file: string): string;
  /** Close its shells and dispose of its own forks first. */
  dispose(): Promise<void>;
}

/** `source` is the real path of a workspace, or another fork. */
export async function createFork(source: string | Fork, options: ForkOptions): Promise<Fork> {
  const { env, signal } = options;
  const sandboxed = options.level !== 'none';
  const [from, parent] = typeof source === 'string' ? [source] : [source.root, source];
  const workspace = parent?.ancestors.at(-1) ?? from;
  const PATH = trustedPath(env, workspace);
  const folder = scratchPath(env.TMPDIR, workspace);
  const [root, homeFolder] = [path.join(folder, 'tree', path.basename(from)), path.join(folder, 'home')];
  const reaper = await startReaper(folder, PATH);
  try {
    const tree = await forkTree({ ...options, env: { ...env, PATH }, from, root, folder, parent });
    if (!sandboxed) relocateVirtualenvs(from, root);

    const stores = sandboxed
      ? storeLayers(homeFolder, parent?.home, { env, workspace, method: 'any', tools: true })
      : [];
    const filter = (file: string): boolean => !stores.some(({ source }) => source === file);
    if (parent) await copyTree(parent.home.folder, homeFolder, { filter, signal });
    fs.mkdirSync(homeFolder, { recursive: true });

    const how = { folder, parent: parent?.home.layers, reaper, PATH, signal };
    const home = { folder: homeFolder, layers: await openLayers([...tree.layers, ...stores], how) };
    const inHome = storesIn(home, env);
    return {
      root,
      ancestors: [from, ...(parent?.ancestors ?? [])],
      objectLinks: [...(parent?.objectLinks ?? []), ...tree.objectLinks],
      omitted: [...(parent?.omitted ?? []), ...tree.omitted],
      home,
      stores: sourceFolders(env),
      locate: (file) => (isInside(root, file) ? home.layers.locate(file) : locateInHome(home, inHome, file)),
      dispose: reaper.close,
    };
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
