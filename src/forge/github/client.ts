import { setTimeout as sleep } from 'node:timers/promises';
import { getOctokit } from '@actions/github';
import { messageOf } from '../../core/result.ts';
import { deadline } from '../../net/deadline.ts';
import { createFetch } from '../../net/fetch.ts';
import type { Env } from '../../os/env.ts';
import { ForgeError } from '../error.ts';
import type { ForgeOptions } from '../platform.ts';
import type { GitHubAccess } from './access.ts';
import { remedyFor } from './remedies.ts';

export type GitHubClient = ReturnType<typeof getOctokit>;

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
const outageWait = ({ status }: RequestFailure, method: string, attempt: number): number | undefined =>
  method === 'GET' && (status === 0 || status >= 500) ? 250 * 2 ** attempt : undefined;

/** Octokit, through the owner's proxy, waiting out rate limits, and throwing only `ForgeError`. */
export function connect({ token, apiUrl, env, signal, onWait }: GitHubConnection): GitHubClient {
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
        const wait = limited ?? outageWait(failure, options.method, attempt);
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
  return client;
}
