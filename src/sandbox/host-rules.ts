import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import { HOME_SECRETS, isSecret } from '../gate/secrets.ts';
import { accountHome, type Env } from '../os/env.ts';
import { entriesOf, existingPath } from '../os/files.ts';
import { readText } from '../os/repository.ts';
import { LOCATIONS } from './environment.ts';
import type { LauncherOptions } from './launcher.ts';
import type { MountRule } from './mounts.ts';
import { findProgram } from './programs.ts';
import { PUBLIC_SETTINGS } from './public-settings.ts';
import { INSTALLED, type PrivateHome, storesIn } from './stores.ts';

/** Where other programs keep their sockets and short-lived secrets. */
const TEMP_FOLDERS = ['/tmp', '/var/tmp', '/run', '/var/run', '/dev/shm'];
const TEMP_VARIABLES = ['TMPDIR', 'RUNNER_TEMP', 'XDG_RUNTIME_DIR'];
const SYSTEM_SECRETS = ['/etc/shadow', '/etc/gshadow', '/etc/ssl/private'];

/** Under HOME: folders that take new entries, while those that exist stay read-only. */
const OPEN = ['.', '.config', '.local', '.local/share', '.local/share/pnpm', '.cargo', '.m2', '.yarn', 'go', 'go/pkg'];
/** These start empty, but for the stores in them. */
const CACHES = ['.cache', '.npm', '.gradle', '.local/state', '.local/share/pnpm/store', '.bun/install/cache'];
/** After an install these write new shims, and fail the install where the shims are read-only. */
const rehashHooks = (env: Env, home: string): string[] => [
  `${env.PYENV_ROOT ?? `${home}/.pyenv`}/pyenv.d/exec/pip-rehash.bash`,
  `${home}/.rbenv/rbenv.d/exec/gem-rehash.bash`,
];

/** How commands see the machine around the workspace. `programs` are files that must stay in sight. */
export function hostRules(options: LauncherOptions, own: PrivateHome, programs: string[]): MountRule[] {
  const { env, workspace, home } = options;
  const outside = (files: (string | undefined)[]): string[] =>
    existing(files).filter((file) => file !== '/' && !isInside(workspace, file));
  const inHome = (names: string[]): string[] => names.map((name) => path.join(home, name));

  const temp = outside([...TEMP_FOLDERS, ...TEMP_VARIABLES.map((name) => env[name])]);
  // Its secrets are not the workspace's, and a check that found its code would not test the work.
  const checkout = outside([options.checkout]);
  const caches = outside(inHome(CACHES));
  const open = outside([...inHome(OPEN), env.CARGO_HOME, env.GOPATH]).filter((folder) => !temp.includes(folder));
  const entries = open.flatMap((folder) => entriesOf(folder).map(({ name }) => path.join(folder, name)));
  const locations = [...LOCATIONS.flatMap((name) => env[name]?.split(':') ?? []), ...programs.map(path.dirname)];
  // Installers put a link on the PATH, and the program elsewhere.
  const linked = outside(env.PATH?.split(':') ?? [])
    .filter((folder) => [...temp, ...caches].some((hidden) => isInside(hidden, folder)))
    .flatMap(linksIn);
  const secrets = [
    ...SYSTEM_SECRETS,
    ...[home, accountHome() ?? '/'].flatMap((folder) => HOME_SECRETS.map((name) => path.join(folder, name))),
    ...(env.CARGO_HOME ? ['credentials', 'credentials.toml'].map((name) => `${env.CARGO_HOME}/${name}`) : []),
    ...entries.filter((file) => isSecret(file, options)),
    ...boundSockets(),
  ];

  const stores = storesIn(own, env);
  const readOnlyHooks = rehashHooks(env, home).filter((hook) => !stores.some((store) => isInside(store, hook)));
  // Always there: one command could otherwise tell npm to run `true` in place of a later check's script.
  const settings = Object.entries(open.includes(home) ? PUBLIC_SETTINGS : {}).map(([name, publicPart]): MountRule => {
    const file = path.join(home, name);
    return { kind: 'reserve', path: file, text: publicPart(readText(file)) };
  });

  return [
    ...rulesFor('private', [...temp, ...checkout]),
    ...[...caches, ...open].map(
      (folder): MountRule => ({ kind: 'private', path: folder, source: own.folder + folder }),
    ),
    ...stores.map((store): MountRule => ({ kind: 'mount', path: store, source: own.folder + store, writable: true })),
    ...settings,
    ...[...entries, ...inHome(INSTALLED)].flatMap(show),
    ...locations.filter(path.isAbsolute).flatMap(withPrefix).flatMap(show),
    ...[...(options.programs ?? []), ...linked].flatMap((name) => withPackages(name, env)).flatMap(show),
    ...rulesFor('hide', [...secrets, ...readOnlyHooks]),
  ];
}

/** One rule for each of the files that exists, at its real path. */
export const rulesFor = (kind: 'private' | 'show' | 'guard' | 'hide', files: string[]): MountRule[] =>
  existing(files).map((file) => ({ kind, path: file }));

const existing = (files: (string | undefined)[]): string[] => [
  ...new Set(files.flatMap((file) => (file && existingPath(file)) || []).filter(isReachable)),
];

/** In the sandbox, root cannot enter other users' private folders, so nothing in them can be mounted, or need be. */
function isReachable(file: string): boolean {
  if (file === '/' || process.getuid?.() !== 0) return true;
  const { uid, mode } = fs.statSync(path.dirname(file));
  return (uid === 0 || (mode & fs.constants.S_IXOTH) !== 0) && isReachable(path.dirname(file));
}

/** A link stays a link, so that the rules for its target hold. */
function show(file: string): MountRule[] {
  const given = path.resolve(file);
  const [real] = existing([file]);
  if (real === undefined) return [];
  const shown: MountRule = { kind: 'show', path: real };
  return real === given ? [shown] : [{ kind: 'link', path: given, target: real }, shown];
}

const linksIn = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? path.join(folder, entry.name) : []));

/** The programs in `x/bin` need `x/lib`, and those in `node_modules/.bin` their packages. */
function withPrefix(folder: string): string[] {
  const prefix = path.dirname(folder);
  if (folder.endsWith('/node_modules/.bin')) return [prefix];
  return path.basename(folder) === 'bin' && fs.existsSync(path.join(prefix, 'lib')) ? [prefix, folder] : [folder];
}

/** A program's file, and the packages beside it if npm installed it. */
function withPackages(name: string, env: Env): string[] {
  const file = name.includes('/') ? name : findProgram(name, env.PATH ?? '');
  const real = file && path.isAbsolute(file) && existingPath(file);
  if (!real || !fs.statSync(real).isFile()) return [];
  return [...(/^.*?\/node_modules(?=\/)/.exec(real) ?? []), file];
}

/** A socket takes connections even on a read-only mount. */
const boundSockets = (): string[] => readText('/proc/net/unix').match(/(?<= )\/.*/g) ?? [];
