import { setTimeout as sleep } from 'node:timers/promises';
import { deadline } from '../net/deadline.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';
import { ForgeError } from './error.ts';
import type { ForgeOptions } from './platform.ts';

const ATTEMPTS = 4;
const REQUEST_SECONDS = 60;
const LONGEST_WAIT_MS = 15 * 60_000;

export interface RequestFailure {
  status: number;
  message: string;
  headers: Record<string, string | number | undefined>;
}

/** How long the forge wants us to stay away, under any of its rate limits. */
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

/** `fetch`, through the owner's proxy, with a time limit. */
export function forgeFetch(env: Env, signal?: AbortSignal): typeof fetch {
  const send = createFetch(env);
  return (url, init) => {
    // A request made after a cancellation is the one that tells the thread of it.
    const cancel = signal && !signal.aborted ? [signal] : [];
    return send(url, { ...init, signal: AbortSignal.any([deadline(REQUEST_SECONDS), ...cancel]) });
  };
}

interface ApiRequest<T> {
  /** Its method and path. */
  name: string;
  isRead: boolean;
  send(): T | Promise<T>;
  failureOf(error: unknown): RequestFailure;
  remedyFor(said: string): string;
}

/** Waits out rate limits and outages, and throws only `ForgeError`. */
export async function withRetries<T>(request: ApiRequest<T>, { signal, onWait }: ForgeOptions): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request.send();
    } catch (error) {
      signal?.throwIfAborted();
      const failure = request.failureOf(error);
      const limited = rateLimitWait(failure, attempt, Date.now());
      const wait = limited ?? outageWait(failure, request.isRead, attempt);
      const said = `${request.name} failed: ${failure.status || 'no answer'}, ${failure.message}.`;
      const seconds = Math.ceil((wait ?? 0) / 1000);
      if (wait === undefined || wait > LONGEST_WAIT_MS || attempt === ATTEMPTS) {
        const later = `Try again in ${seconds} s, when the rate limit ends.`;
        throw new ForgeError(failure.status, `${said} ${limited === undefined ? request.remedyFor(said) : later}`);
      }
      onWait?.(`${said} Trying again in ${seconds} s.`);
      await sleep(wait, undefined, { signal });
    }
  }
}
