import type { Git } from './git.ts';

export interface GitSettings {
  /** The URL of `origin`, or nothing. */
  remote: string;
  /** The checkout's tokens. */
  credentials: string[];
  /** The filter and signing commands that git may run on the runner's behalf. */
  commands: string[];
  /** Where Git LFS keeps content, from the git folder. */
  lfsStorage: string;
}

const KEYS = String.raw`^(remote\.origin\.url|lfs\.storage|http\..*extraheader|filter\..*\.(clean|smudge|process)|gpg\..*program)$`;

const cache = new WeakMap<Git, Promise<GitSettings>>();

async function read(git: Git): Promise<GitSettings> {
  const output = (await git.try(['config', '-z', '--get-regexp', KEYS])) ?? '';
  const valuesOf = (pattern: RegExp): string[] =>
    output.split('\0').flatMap((entry) => (pattern.test(entry) ? entry.slice(entry.indexOf('\n') + 1) : []));
  const [remote = ''] = valuesOf(/^remote\./);
  const headers = valuesOf(/^http\./).flatMap((header) => /^authorization:\s*\w+\s+(\S+)/i.exec(header)?.[1] ?? []);
  const password = /^https?:\/\/[^/:]*:([^/]+)@/.exec(remote)?.slice(1) ?? [];
  const decoded = headers.flatMap(
    (header) => /^[\w-]+:([!-~]+)$/.exec(Buffer.from(header, 'base64').toString())?.[1] ?? [],
  );
  const lfsStorage = valuesOf(/^lfs\./).at(-1) ?? 'lfs';
  return {
    remote,
    lfsStorage,
    credentials: [...headers, ...decoded, ...password],
    commands: valuesOf(/^(filter|gpg)\./),
  };
}

export function gitSettings(git: Git): Promise<GitSettings> {
  const settings = cache.get(git) ?? read(git);
  cache.set(git, settings);
  return settings;
}
