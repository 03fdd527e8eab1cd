import fs from 'node:fs';
import type { Env } from '../os/env.ts';
import { trustedPath } from '../os/env.ts';

/** Where toolchains and certificates are. Their values are paths, never credentials. */
export const LOCATIONS = [
  ...['PATH', 'LD_LIBRARY_PATH', 'JAVA_HOME', 'GOROOT', 'RUSTUP_HOME', 'DOTNET_ROOT', 'PYENV_ROOT', 'VIRTUAL_ENV'],
  ...['CONDA_PREFIX', 'NVM_DIR', 'VOLTA_HOME', 'GEM_HOME', 'GEM_PATH', 'MAVEN_HOME', 'GRADLE_HOME', 'PNPM_HOME'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
];

/** Caches that the job has moved. They are passed on where they exist, since only those can be made writable. */
export const CACHE_VARIABLES = ['GOMODCACHE', 'GOCACHE', 'npm_config_cache', 'PIP_CACHE_DIR', 'UV_CACHE_DIR'];

const BASE = [
  ...LOCATIONS,
  ...['USER', 'LOGNAME', 'TZ', 'LANG', 'LC_ALL', 'LC_CTYPE', 'GOPATH', 'CARGO_HOME'],
  ...['PYENV_VERSION', 'RBENV_VERSION', 'RUSTUP_TOOLCHAIN', 'GOTOOLCHAIN'],
];

export const PROXIES = ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);

/** Nobody is there to turn a page, edit a message or type a password. */
const UNATTENDED = {
  // Without it Jest writes a missing snapshot and passes, and pnpm waits for an answer.
  CI: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  // These would show up as refused connections.
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
};

export type Variables = Record<string, string>;

/** What commands get of the runner's environment: a harmless base, and the names that the task lists. */
export function commandEnvironment(env: Env, pass: string[]): Variables {
  const proxies = PROXIES.filter((name) => !env[name]?.includes('@'));
  const caches = CACHE_VARIABLES.filter((name) => fs.existsSync(env[name] ?? ''));
  return { PATH: trustedPath({}), ...pick(env, [...BASE, ...proxies, ...caches]), ...UNATTENDED, ...pick(env, pass) };
}

const pick = (env: Env, names: string[]): Variables =>
  Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
