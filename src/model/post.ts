import type { IncomingMessage } from 'node:http';
import { createFetch, upstreamProxy } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';

interface Outgoing {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
}

export interface Posted {
  status: number;
  headers: Headers;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Never follows a redirect, which could take the key elsewhere. */
export type Post = (url: string, request: Outgoing) => Promise<Posted>;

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
  const send = (url: string, { headers, body, signal }: Outgoing): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      let answered = false;
      const outgoing = request(url, { method: 'POST', headers, signal }, (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // A server may close an idle connection just as it is used again, as llama.cpp does after each stream.
        const stale = !answered && outgoing.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        if (stale) resolve(send(url, { headers, body, signal }));
        else reject(error);
      });
      outgoing.end(body);
    });
  return async (url, options) => {
    const response = await send(url, options);
    const received = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return { status: response.statusCode ?? 0, headers: new Headers(received), body: response };
  };
}
