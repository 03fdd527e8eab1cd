import { setTimeout as sleep } from 'node:timers/promises';
import { getOctokit } from '@actions/github';
import { messageOf } from '../../core/result.ts';
import { deadline } from '../../net/deadline.ts';
import { createFetch } from '../../net/fetch.ts';
import type { Env } from '../../os/env.ts';
import { absent, ForgeError } from '../error.ts';
import type { ForgeOptions } from '../platform.ts';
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

const ATTEMPTS = 4;
const REQUEST_SECONDS = 60;
const LONGEST_WAIT_MS = 15 * 60_000;

interface RequestFailure {
  status: number;
  message: string;
  headers: Record<string, string | number | undefined>;
}

function failureOf(error: unknown): RequestFailure {
  const { response } = error as { response?: Pick<RequestFailure, 'status' | 'headers'> };
  return { status: response?.status ?? 0, message: messageOf(error), headers: response?.headers ?? {} };
}

/** How long GitHub wants us to stay away, under either of its rate limits. */
export function rateLimitWait(
  { status, message, headers }: RequestFailure,
  attempt: number,
  now: number,
): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers['retry-after']) >= 0) return Number(headers['retry-after']) * 1000;
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(reset - now, 0) + 1000;
  return status === 429 || /rate limit/i.test(message) ? 60_000 * 2 ** (attempt - 1) : undefined;
}

/** A write that met an outage may have happened all the same, so only reads are sent again. */
const outageWait = ({ status }: RequestFailure, isRead: boolean, attempt: number): number | undefined =>
  isRead && (status === 0 || status >= 500) ? 250 * 2 ** attempt : undefined;

/** Octokit, through the owner's proxy, waiting out rate limits, and throwing only `ForgeError`. */
export function connect({ token, apiUrl, graphqlUrl, owner, repo, env, signal, onWait }: GitHubConnection): GitHubApi {
  const send = createFetch(env);
  const fetch: typeof send = (url, init) => {
    // A request made after a cancellation is the one that tells the thread of it.
    const cancel = signal && !signal.aborted ? [signal] : [];
    return send(url, { ...init, signal: AbortSignal.any([deadline(REQUEST_SECONDS), ...cancel]) });
  };
  const client = getOctokit(token, { baseUrl: apiUrl, userAgent: 'gated-runner', request: { fetch } });

  client.hook.wrap('request', async (request, options) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await request(options);
      } catch (error) {
        signal?.throwIfAborted();
        const failure = failureOf(error);
        const limited = rateLimitWait(failure, attempt, Date.now());
        const isRead = options.method === 'GET' || String(options.query).startsWith('query');
        const wait = limited ?? outageWait(failure, isRead, attempt);
        const { pathname } = new URL(client.request.endpoint.parse(options).url);
        const said = `${options.method} ${pathname} failed: ${failure.status || 'no answer'}, ${failure.message}.`;
        const seconds = Math.ceil((wait ?? 0) / 1000);
        if (wait === undefined || wait > LONGEST_WAIT_MS || attempt === ATTEMPTS) {
          const next = limited === undefined ? remedyFor(said) : `Try again in ${seconds} s, when the rate limit ends.`;
          throw new ForgeError(failure.status, `${said} ${next}`);
        }
        onWait?.(`${said} Trying again in ${seconds} s.`);
        await sleep(wait, undefined, { signal });
      }
    }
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
