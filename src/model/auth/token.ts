import * as z from 'zod';
import { parseOrNothing } from '../../config/json.ts';
import { messageOf } from '../../core/result.ts';
import type { Redactor } from '../../events/redact.ts';
import { createFetch } from '../../net/fetch.ts';
import type { Env } from '../../os/env.ts';
import { ModelError, serverError, toModelError } from '../error.ts';

/** The credentials that a model's requests carry. */
export interface ModelAuth {
  headers(signal: AbortSignal): Promise<Record<string, string>>;
  /** What to check when they are refused. */
  advice: string;
  /** Forgets a token that the provider refused. Absent where no other can be had. */
  discard?(): void;
  /** Keys that sign each request, in place of a header. */
  aws?: { awsAccessKey: string; awsSecretKey: string; awsSessionToken?: string };
}

export interface AuthOptions {
  env: Env;
  /** Is told of each token that is obtained during the run. */
  redactor?: Pick<Redactor, 'add'>;
  /** No program that fetches a token is taken from here. */
  workspace?: string;
  /** In place of the network. */
  fetch?: typeof fetch;
}

export interface AccessToken {
  access_token: string;
  /** In seconds. */
  expires_in: number;
}

export interface TokenContext extends AuthOptions {
  fetch: typeof fetch;
  signal: AbortSignal;
}

/** A way to get short-lived tokens. */
export interface TokenSource {
  obtain(context: TokenContext): Promise<AccessToken>;
  /** Sent along with the token. */
  headers?: Record<string, string>;
  advice: string;
}

const RENEW_EARLY_SECONDS = 120;

/** Gets a token at the first request and again shortly before it expires. Sub-agents share it. */
export function renewing({ obtain, headers, advice }: TokenSource, options: AuthOptions): ModelAuth {
  const send = options.fetch ?? createFetch(options.env);
  let current: { token: string; renewAt: number; expiresAt: number } | undefined;
  let pending: Promise<string> | undefined;

  async function renew(signal: AbortSignal): Promise<string> {
    const guarded: typeof fetch = (url, init) => send(url, { ...init, signal, redirect: 'manual' });
    try {
      const { access_token: token, expires_in } = await obtain({ ...options, fetch: guarded, signal });
      options.redactor?.add(token);
      const expiresAt = Date.now() + expires_in * 1000;
      current = { token, expiresAt, renewAt: expiresAt - Math.min(RENEW_EARLY_SECONDS, expires_in / 2) * 1000 };
      return token;
    } catch (error) {
      if (current && Date.now() < current.expiresAt) return current.token;
      const cause = toModelError(error);
      const kind = ['busy', 'server', 'network', 'certificate'].includes(cause.kind) ? cause.kind : 'key';
      throw new ModelError(kind, `no access token could be obtained: ${messageOf(cause)}`, cause.wait_ms);
    } finally {
      pending = undefined;
    }
  }

  return {
    advice,
    async headers(signal) {
      if (!current || Date.now() >= current.renewAt) pending ??= renew(signal);
      const token = await (pending ?? current?.token);
      return { ...headers, authorization: `Bearer ${token}` };
    },
    discard() {
      current = undefined;
    },
  };
}

/** The JSON of a token service's reply. */
export async function readReply<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const text = await response.text();
  if (!response.ok) throw serverError(parseOrNothing(text) ?? text, response.status, response.headers);
  const { data } = schema.safeParse(parseOrNothing(text));
  if (data === undefined) throw new ModelError('key', 'the reply held no token');
  return data;
}

/** An OAuth token request. A token whose life is not given is taken to last an hour. */
export async function requestToken(context: TokenContext, url: string, init: RequestInit): Promise<AccessToken> {
  const schema = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().default(3600) });
  return readReply(await context.fetch(url, { ...init, method: 'POST' }), schema);
}
