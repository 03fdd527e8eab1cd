import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import { type Env, homeOf } from '../os/env.ts';
import { existingPath, realPath } from '../os/files.ts';
import { CACHE_VARIABLES } from './environment.ts';
import type { FolderLayer, Layers } from './layers.ts';

/** What commands write under HOME. `folder` holds each file at its absolute path, below itself. */
export interface PrivateHome {
  folder: string;
  layers: Layers;
}

/** Package stores and build caches. The rest of `.cache` stays out of sight, as programs keep tokens there too. */
const STORES = [
  ...['.npm', '.local/share/pnpm/store', '.yarn/berry', '.bun/install/cache', '.m2/repository', '.m2/wrapper'],
  ...['.gradle/caches', '.gradle/wrapper', '.gradle/jdks', '.ivy2/cache', '.nuget/packages'],
  ...['pip', 'uv', 'pypoetry', 'pre-commit', 'node', 'node-gyp', 'yarn', 'pnpm', 'deno'].map(
    (name) => `.cache/${name}`,
  ),
  ...['go-build', 'golangci-lint', 'composer', 'coursier', 'ccache', 'sccache'].map((name) => `.cache/${name}`),
];

/** Installed rather than cached, and too large to copy. */
export const INSTALLED = ['ms-playwright', 'puppeteer', 'Cypress', 'huggingface'].map((name) => `.cache/${name}`);
const VERSION_MANAGERS = ['.rbenv', '.nodenv', '.asdf', '.volta', '.local/share/mise', '.local/share/uv'];

/** What toolchains look for under HOME, by path from there. */
export const TOOLCHAIN_PATHS = [
  ...[...STORES, ...INSTALLED].filter((name) => !/^\.(m2|gradle|yarn|bun)\//.test(name)),
  ...[...VERSION_MANAGERS, '.pyenv', '.nvm', '.rustup', '.cargo', 'go', '.m2', '.gradle', '.yarn', '.bun', '.gem'],
  ...['.npmrc', '.tool-versions', '.config/go', '.config/pip', '.config/mise', '.local/bin', '.local/lib'],
];

function storePaths(env: Env): { caches: string[]; tools: string[] } {
  const home = homeOf(env);
  const real = (files: (string | undefined)[]): string[] => [
    ...new Set(files.flatMap((file) => (file ? realPath(path.resolve(home, file)) : []))),
  ];
  const cargo = ['registry', 'git'].map((name) => `${env.CARGO_HOME ?? '.cargo'}/${name}`);
  const go = `${env.GOPATH?.split(':')[0] || 'go'}/pkg`;
  const managers = [env.PYENV_ROOT ?? '.pyenv', env.NVM_DIR ?? '.nvm', env.RUSTUP_HOME ?? '.rustup'];
  return {
    caches: outermost(real([...STORES, ...cargo, go, ...CACHE_VARIABLES.map((name) => env[name])])),
    tools: real([...INSTALLED, ...VERSION_MANAGERS, ...managers]),
  };
}

const outermost = (folders: string[]): string[] =>
  folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)));

/** No link may lead there: a command could have made it. */
const isRealFolder = (file: string): boolean => existingPath(file) === file && fs.statSync(file).isDirectory();

export interface StoreOptions {
  env: Env;
  /** The real workspace. */
  workspace: string;
  /** How to take the caches. */
  method: FolderLayer['method'];
  /** Whether toolchains take writes too. Not beside the real workspace, where a later check would run them. */
  tools: boolean;
}

/** The layers that give a new private home the stores of its parent, or else the host's. */
export function storeLayers(folder: string, parent: PrivateHome | undefined, options: StoreOptions): FolderLayer[] {
  const { env, workspace } = options;
  const { caches, tools } = storePaths(env);
  const apart = (store: string): boolean =>
    !isInside(workspace, store) && ![workspace, folder, homeOf(env)].some((file) => isInside(store, file));
  const canOverlay = ({ source }: FolderLayer): boolean => (parent ? parent.layers.stacks.has(source) : isOwn(source));
  const layers = (stores: string[], method: FolderLayer['method']): FolderLayer[] =>
    stores
      .filter(apart)
      .map((store) => ({ at: folder + store, source: (parent?.folder ?? '') + store, method }))
      .filter(({ source }) => isRealFolder(source));
  return [
    ...layers(caches, options.method).map(
      (layer): FolderLayer => (layer.method === 'any' && !isOwn(layer.source) ? { ...layer, method: 'copy' } : layer),
    ),
    ...layers(options.tools ? tools : [], 'overlay').filter(canOverlay),
  ];
}

/** An overlay cannot take writes to another user's files. */
export const isOwn = (file: string): boolean => fs.statSync(file).uid === process.getuid?.();

/** The stores that a private home has in place of the host's. */
export function storesIn({ folder, layers }: PrivateHome, env: Env): string[] {
  const { caches, tools } = storePaths(env);
  return [
    ...caches.filter((store) => isRealFolder(folder + store)),
    ...tools.filter((store) => layers.stacks.has(folder + store)),
  ];
}

/** The folders under HOME in which dependencies' source can lie. */
export function sourceFolders(env: Env): string[] {
  const { caches, tools } = storePaths(env);
  return [...caches, ...tools.filter((folder) => !INSTALLED.some((name) => folder.endsWith(name)))];
}

/** A path at which the runner finds what commands have at `file`, outside the tree. */
export function locateInHome(home: PrivateHome, stores: string[], file: string): string {
  const own = home.layers.locate(home.folder + file);
  const inStore = stores.some((store) => isInside(store, file));
  return inStore || (!fs.existsSync(file) && fs.existsSync(own)) ? own : file;
}
