/* Where the runner can be installed from. It has no published address, so each pipeline names its owner's copy. */
import fs from 'node:fs';
import path from 'node:path';
import { parseOrNothing } from '../../config/json.ts';
import { invalid, StageError } from '../../core/result.ts';
import { openGit } from '../../git/git.ts';
import type { Env } from '../../os/env.ts';
import { readText } from '../../os/repository.ts';
import { repositoryOf } from '../../plan/basis.ts';

export interface RunnerSource {
  /** Such as `https://github.com`. */
  server: string;
  /** Such as `acme/gated-runner`. */
  repository: string;
  /** A tag, a branch or a commit. */
  ref: string;
}

export const PLACEHOLDER: RunnerSource = { server: 'https://github.com', repository: 'OWNER/gated-runner', ref: 'v1' };

const NAME = /^[\w.-]+(\/[\w.-]+)+$/;
const REF = /^\w[\w./-]*$/;

/** `address` is a git remote. Undefined for one that a CI job could not fetch, such as a folder. */
function sourceAt(address: string, ref: string): RunnerSource | undefined {
  const [host = '', ...names] = repositoryOf(address).split('/');
  const repository = names.join('/');
  if (!/^[\w.-]+$/.test(host) || !NAME.test(repository) || !REF.test(ref)) return undefined;
  const web = address.replace(/^git\+/, '');
  return {
    server: /^https?:/.test(web) && URL.canParse(web) ? new URL(web).origin : `https://${host}`,
    repository,
    ref,
  };
}

/** Reads `--from`. A name without a host is on github.com. */
export function parseSource(given: string): RunnerSource {
  const [, name = given, ref = PLACEHOLDER.ref] = /^(.*[^/]\/[^/@#]+\/?)[@#]([^@#:]*)$/.exec(given) ?? [];
  const short = name.replace(/^github:/, '');
  const hasHost = /^[^/]*[.:]/.test(short);
  const source = sourceAt(short.includes(':') ? short : `https://${hasHost ? '' : 'github.com/'}${short}`, ref);
  if (source && !/^[./]/.test(given)) return source;
  const forms = 'acme/gated-runner@v1 or https://git.example.com/acme/gated-runner@v1';
  throw new StageError(invalid(`--from takes the repository that holds the runner, as in ${forms}.`));
}

/** Where the package in `folder` came from, if it is a clone, or npm took it from a repository or a release. */
export async function findSource(folder: string, env: Env): Promise<RunnerSource | undefined> {
  if (fs.existsSync(path.join(folder, '.git'))) {
    const git = openGit(folder, env);
    const [address = '', commit = '', pushed] = await Promise.all([
      git.try(['config', 'remote.origin.url']),
      git.try(['rev-parse', 'HEAD']),
      git.try(['for-each-ref', '--contains', 'HEAD', 'refs/remotes/origin']),
    ]);
    return pushed ? sourceAt(address.trim(), commit.trim()) : undefined;
  }
  const lock = Object(parseOrNothing(readText(path.join(folder, '../.package-lock.json'))));
  const resolved = String(lock.packages?.[`node_modules/${path.basename(folder)}`]?.resolved);
  const [, address, ref] =
    /^(git.*)#(.*)$/.exec(resolved) ?? /^(.*)\/releases\/download\/([^/]*)\//.exec(resolved) ?? [];
  return address && ref ? sourceAt(address, ref) : undefined;
}

export function rawUrl({ server, repository, ref }: RunnerSource, file: string): string {
  if (server === 'https://github.com') return `https://raw.githubusercontent.com/${repository}/${ref}/${file}`;
  return `${server}/${repository}/${server.includes('gitlab') ? '-/' : ''}raw/${ref}/${file}`;
}
