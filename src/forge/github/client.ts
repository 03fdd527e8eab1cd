import { getOctokit } from '@actions/github';
import { messageOf } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { absent, ForgeError } from '../error.ts';
import type { ForgeOptions } from '../platform.ts';
import { forgeFetch, type RequestFailure, withRetries } from '../retry.ts';
import type { GitHubAccess } from './access.ts';
import { remedyFor } from './remedies.ts';

/** The client, and the repository as its calls name it. */
export interface GitHubApi extends Pick<ReturnType<typeof getOctokit>, 'rest' | 'paginate' | 'request'> {
  here: { owner: string; repo: string };
  /** Undefined where the server has no GraphQL. */
  graphql<T>(query: string, variables: object): Promise<T | undefined>;
}

export interface GitHubConnection extends GitHubAccess, ForgeOptions {
  env: Env;
}

function failureOf(error: unknown): RequestFailure {
  const { response } = error as { response?: Pick<RequestFailure, 'status' | 'headers'> };
  return { status: response?.status ?? 0, message: messageOf(error), headers: response?.headers ?? {} };
}

/** Octokit, through the owner's proxy, waiting out rate limits, and throwing only `ForgeError`. */
export function connect({ token, apiUrl, graphqlUrl, owner, repo, env, signal, onWait }: GitHubConnection): GitHubApi {
  const fetch = forgeFetch(env, signal);
  const client = getOctokit(token, { baseUrl: apiUrl, userAgent: 'gated-runner', request: { fetch } });

  client.hook.wrap('request', (request, options) => {
    const name = `${options.method} ${new URL(client.request.endpoint.parse(options).url).pathname}`;
    const isRead = options.method === 'GET' || String(options.query).startsWith('query');
    return withRetries({ name, isRead, send: () => request(options), failureOf, remedyFor }, { signal, onWait });
  });

  async function graphql<T>(query: string, variables: object): Promise<T | undefined> {
    const answer = graphqlUrl && (await client.request(`POST ${graphqlUrl}`, { query, variables }).catch(absent));
    if (!answer) return undefined;
    const { data, errors } = answer.data;
    if (errors?.length || !data) throw new ForgeError(200, `GitHub refused a query: ${errors?.[0]?.message}.`);
    return data;
  }
  return { rest: client.rest, paginate: client.paginate, request: client.request, here: { owner, repo }, graphql };
}
