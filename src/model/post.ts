import type { IncomingMessage } from 'node:http';
import type { Env } from '../config/task.ts';
import { createFetch, upstreamProxy } from '../net/fetch.ts';

export interface Posted {
  status: number;
  headers: Headers;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Never follows a redirect, which could take the key elsewhere. */
export type Post = (
  url: string,
  request: { headers: Record<string, string>; body: string; signal: AbortSignal },
) => Promise<Posted>;

export async function openPost(url: URL, env: Env): Promise<Post> {
  return upstreamProxy(env, url) ? postWith(createFetch(env)) : postDirectly(url);
}

function postWith(send: typeof fetch): Post {
  return async (url, request) => {
    const { status, headers, body } = await send(url, { ...request, method: 'POST', redirect: 'manual' });
    return { status, headers, body: body ?? [] };
  };
}

/** `fetch` compiles a WebAssembly parser on first use, which costs more time and memory than the rest of a request. */
async function postDirectly({ protocol }: URL): Promise<Post> {
  const { request } = protocol === 'https:' ? await import('node:https') : await import('node:http');
  return async (url, { headers, body, signal }) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
    });
    const received = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return { status: response.statusCode ?? 0, headers: new Headers(received), body: response };
  };
}
