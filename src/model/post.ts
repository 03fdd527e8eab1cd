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

export function openPost(url: URL, env: Env): Post {
  return upstreamProxy(env, url) ? postWith(createFetch(env)) : postDirectly(url);
}

function postWith(send: typeof fetch): Post {
  return async (url, request) => {
    const { status, headers, body } = await send(url, { ...request, method: 'POST', redirect: 'manual' });
    return { status, headers, body: body ?? [] };
  };
}

/** `fetch` compiles a WebAssembly parser on first use, which costs tens of milliseconds and some 30 MiB. */
function postDirectly({ protocol }: URL): Post {
  // An `import` would run the module's lazy getters, which on newer Nodes load `fetch` after all.
  const { request } = process.getBuiltinModule(protocol === 'https:' ? 'node:https' : 'node:http');
  return async (url, { headers, body, signal }) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
    });
    const received = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return { status: response.statusCode ?? 0, headers: new Headers(received), body: response };
  };
}
