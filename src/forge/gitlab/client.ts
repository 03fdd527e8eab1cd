import { createRequesterFn, type FormattedResponse, type RequestOptions } from '@gitbeaker/requester-utils';
import { Gitlab } from '@gitbeaker/rest';
import * as z from 'zod';
import { messageOf } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { ForgeError } from '../error.ts';
import type { ForgeOptions } from '../platform.ts';
import { forgeFetch, type RequestFailure, withRetries } from '../retry.ts';
import { type GitLabAccess, TOKEN_NEEDED } from './access.ts';

export interface GitLabConnection extends GitLabAccess, ForgeOptions {
  env: Env;
}

export interface GitLabApi {
  rest: InstanceType<typeof Gitlab<false>>;
  project: string;
  graphql(query: string, variables: object): Promise<unknown>;
}

export const WHOLE_PAGES = { perPage: 100 };

function remedyFor(said: string): string {
  if (/: 401,/.test(said)) return `The token is wrong or has expired. ${TOKEN_NEEDED}`;
  if (/: 403,/.test(said)) return TOKEN_NEEDED;
  if (/: 404,/.test(said)) return 'Check the number and CI_PROJECT_ID, and that the token can see the project.';
  return /: 4\d\d,/.test(said) ? 'Fix that, then try again.' : 'Check CI_API_V4_URL and the network.';
}

async function resultOf(response: Response): Promise<FormattedResponse> {
  const { ok, status } = response;
  const headers = Object.fromEntries(response.headers);
  const isJson = headers['content-type']?.includes('json');
  const body = isJson ? await response.json() : await response.text();
  if (ok) return { status, headers, body: body as FormattedResponse['body'] };
  const said = isJson ? JSON.stringify(body).slice(0, 300) : response.statusText;
  throw Object.assign(new Error(said), { status, headers });
}

function failureOf(error: unknown): RequestFailure {
  const { status = 0, headers = {} } = error as Partial<RequestFailure>;
  return { status, headers, message: messageOf(error) };
}

/** Gitbeaker's own transport repeats a write after a 502, ignores Retry-After, and cannot be cancelled. */
export function connect(connection: GitLabConnection): GitLabApi {
  const { host, token, project, env, signal } = connection;
  const fetch = forgeFetch(env, signal);
  // Unlike PRIVATE-TOKEN, this header does not follow a redirect to another host.
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };

  function request(url: URL, { method, body }: RequestOptions, isRead = method === 'GET') {
    const send = async () => resultOf(await fetch(url, { method, body, headers }));
    return withRetries({ name: `${method} ${url.pathname}`, isRead, send, failureOf, remedyFor }, connection);
  }

  const requesterFn = createRequesterFn(
    async (_, options) => options,
    (endpoint, options: RequestOptions = {}) => {
      const url = new URL(endpoint, options.prefixUrl?.replace(/\/?$/, '/'));
      url.search = options.searchParams ?? '';
      return request(url, options);
    },
  );
  return {
    rest: new Gitlab({ host, requesterFn, queryTimeout: null }),
    project,
    async graphql(query, variables) {
      const body = JSON.stringify({ query, variables });
      return (await request(new URL(`${host}/api/graphql`), { method: 'POST', body }, true)).body;
    },
  };
}

/** The answer to a request, in the shape that the adapter relies on. */
export async function read<T>(schema: z.ZodType<T>, answer: Promise<unknown>): Promise<T> {
  const { data, error } = schema.safeParse(await answer);
  if (!error) return data;
  throw new ForgeError(200, `That is not an answer of GitLab's API. Check CI_API_V4_URL.\n${z.prettifyError(error)}`);
}
