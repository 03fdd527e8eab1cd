// Requests to a remote. None moves a ref of the checkout's, and one that may have failed by chance is sent again.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SimpleGit } from 'simple-git';
import { GitFailure } from './client.ts';
import type { Git } from './git.ts';

const RETRY_DELAYS_MS = [250, 1000, 4000];

export const TOO_LARGE = /too (large|big)|exceeds .*(size|limit)|size limit|\b(HTTP|error:) 413\b/i;

const PERMANENT = new RegExp(
  `${TOO_LARGE.source}|does not appear to be|couldn't find remote ref|not our ref|Authentication failed|could not read Username` +
    '|Permission denied|error: 40[134]|not found|non-fast-forward|fetch first|stale info|refusing to|protected branch|rule violations',
  'i',
);

const TRANSIENT =
  /\b(HTTP|error:) (5\d\d|429|408)\b|Internal Server Error|timed out|reset by peer|hung up|early EOF|unexpected disconnect|Empty reply|resolve host|connect to|TLS|try again/i;

/** A failure of an unknown kind, such as a hook's refusal, gets one more try. */
const retriesFor = (said: string): number =>
  PERMANENT.test(said) ? 0 : TRANSIENT.test(said) ? RETRY_DELAYS_MS.length : 1;

async function request<T>(git: Git, command: string, task: (client: SimpleGit) => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await git.use(task, { remote: true });
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      if (retries >= retriesFor(error.message)) {
        throw new GitFailure(error.exitCode, `git ${command} failed: ${error.message}`);
      }
      await sleep(RETRY_DELAYS_MS[retries]);
    }
  }
}

/** The tip of each branch, by name. With `--heads` the remote leaves out its tags and its pull requests' refs. */
export async function remoteBranches(git: Git): Promise<Map<string, string>> {
  const rows = await request(git, 'ls-remote', (client) => client.listRemote(['--heads', 'origin']));
  return new Map(Array.from(rows.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm), ([, tip = '', name = '']) => [name, tip]));
}

/** The last resort: the remote answers this with every ref that it has. */
export async function defaultBranch(git: Git): Promise<string | undefined> {
  const rows = await request(git, 'ls-remote', (client) => client.listRemote(['--symref', 'origin', 'HEAD']));
  return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(rows)?.[1];
}

export async function fetchObjects(git: Git, refspec: string, ...flags: string[]): Promise<void> {
  const only = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
  await request(git, 'fetch', (client) => client.fetch([...only, ...flags, '--end-of-options', 'origin', refspec]));
}

/** Fetches one ref and gives its commit, if there is such a ref. Unlike `ls-remote`, it asks the remote for no other. */
export async function fetchRef(git: Git, ref: string): Promise<string | undefined> {
  const local = `refs/gated-runner/${randomUUID()}`;
  try {
    await fetchObjects(git, `${ref}:${local}`);
  } catch (error) {
    if (error instanceof GitFailure && /couldn't find remote ref/i.test(error.message)) return undefined;
    throw error;
  }
  const commit = await git.use((client) => client.revparse(local));
  await git.run(['update-ref', '-d', local]);
  return commit;
}

/** A second try of a push that did arrive finds the ref up to date, and succeeds. */
export async function pushCommit(git: Git, commit: string, ref: string, ...flags: string[]): Promise<void> {
  const only = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
  await request(git, 'push', (client) => client.push('origin', `${commit}:${ref}`, [...only, ...flags]));
}

/** Uploads Git LFS objects, which is otherwise the job of the pre-push hook. */
export async function pushLfsObjects(git: Git, oids: string[]): Promise<void> {
  await request(git, 'lfs push', (client) => client.raw(['lfs', 'push', '--object-id', 'origin', ...oids]));
}
