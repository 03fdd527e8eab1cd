import { invalid, StageError } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { withGitToken } from '../git-token.ts';

/** Where a repository's API is, and the token for it. */
export interface GitHubAccess {
  token: string;
  owner: string;
  repo: string;
  apiUrl: string;
  /** Gitea has none. */
  graphqlUrl?: string;
}

/** The Action's input is read under its own name, since the step may set GITHUB_TOKEN for an MCP server or a hook. */
export const tokenOf = (env: Env): string | undefined =>
  env['INPUT_GITHUB-TOKEN']?.trim() || env.GITHUB_TOKEN || env.GH_TOKEN || undefined;

/** The API that the variables name, or else github.com's. */
export function serverOf(env: Env): Omit<GitHubAccess, 'owner' | 'repo'> | undefined {
  const token = tokenOf(env);
  const apiUrl = env.GITHUB_API_URL?.replace(/\/+$/, '') || 'https://api.github.com';
  const graphqlUrl = env.GITHUB_API_URL ? env.GITHUB_GRAPHQL_URL : `${apiUrl}/graphql`;
  return token ? { token, apiUrl, ...(graphqlUrl && { graphqlUrl }) } : undefined;
}

/**
 * `remote` is the host and path of the checkout's remote. It stands in for the variables of GitHub Actions, but only
 * on github.com: a token is never sent to an address that was guessed.
 */
export function accessOf(env: Env, remote: string): GitHubAccess | undefined {
  const server = serverOf(env);
  if (!server || !(env.GITHUB_API_URL || remote.toLowerCase().startsWith('github.com/'))) return undefined;
  const [owner, repo] = (env.GITHUB_REPOSITORY || remote.replace(/\.git$/, '')).split('/').slice(-2);
  if (!owner || !repo)
    throw new StageError(invalid('The repository is unknown. Set GITHUB_REPOSITORY to `owner/name`.'));
  return { ...server, owner, repo };
}

export const withGitCredentials = (env: Env): Env =>
  withGitToken(env, env.GITHUB_SERVER_URL, 'x-access-token', tokenOf(env));
