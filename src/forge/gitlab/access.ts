import type { Env } from '../../os/env.ts';

export const GITLAB_COM = 'https://gitlab.com';

export const TOKEN_NEEDED =
  'Set GITLAB_TOKEN to an access token with the `api` and `write_repository` scopes and the Developer role. ' +
  'CI_JOB_TOKEN cannot write notes or open merge requests.';

/** Where a project's API is, and the token for it. */
export interface GitLabAccess {
  token: string;
  /** The instance's address, which may have a path. */
  host: string;
  /** Its number, or its whole path. */
  project: string;
}

/** The instance that the job's variables name. */
export const hostOf = (env: Env): string | undefined => env.CI_API_V4_URL?.replace(/\/api\/v4\/*$/, '') || undefined;

/**
 * `remote` is the host and path of the checkout's remote. It stands in for the variables of GitLab CI, but its host
 * does so only on gitlab.com: a token is never sent to an address that was guessed.
 */
export function accessOf(env: Env, remote: string): GitLabAccess | undefined {
  const host = hostOf(env) ?? (remote.startsWith('gitlab.com/') ? GITLAB_COM : undefined);
  // GitLab CI can also run on a mirror of a repository that lives on GitHub.
  if (!env.GITLAB_TOKEN || !host || remote.startsWith('github.com/')) return undefined;
  const path = remote.replace(/^[^/]*/, '');
  const root = new URL(`${host}/`).pathname;
  return {
    token: env.GITLAB_TOKEN,
    host,
    project: env.CI_PROJECT_ID || path.slice(path.startsWith(root) ? root.length : 1),
  };
}
