import type { IncomingMessage } from 'node:http';
import { createFetch, upstreamProxy } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';

/** A `fetch` for whole bodies, through the job's proxy. It never follows a redirect, which could leak the key. */
export function createTransport(env: Env, origin: URL): typeof fetch {
  if (!upstreamProxy(env, origin)) return (url, init) => fetchDirectly(String(url), init);
  const proxied = createFetch(env);
  return (url, init) => proxied(url, { ...init, redirect: 'manual' });
}

/** The global `fetch` compiles a WebAssembly parser on first use, which delays the first request by about 50 ms. */
async function fetchDirectly(url: string, init: RequestInit = {}): Promise<Response> {
  const { request } = process.getBuiltinModule(url.startsWith('https:') ? 'node:https' : 'node:http');
  const headers = Object.fromEntries(new Headers(init.headers));
  init.signal?.throwIfAborted();
  const outgoing = request(url, { method: init.method, headers });
  // With the `signal` option, an abort just as the reply ends is an error on a socket that nothing listens to.
  init.signal?.addEventListener('abort', () => outgoing.destroy());
  try {
    return toResponse(
      await new Promise((resolve, reject) => outgoing.on('response', resolve).on('error', reject).end(init.body)),
    );
  } catch (error) {
    // A server may close an idle connection just as it is used again, as llama.cpp does after each stream.
    if (outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(Object(error).code)) return fetchDirectly(url, init);
    throw error;
  }
}

function toResponse(incoming: IncomingMessage): Response {
  const { statusCode: status = 0 } = incoming;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response([204, 205, 304].includes(status) ? null : incoming, { status, headers });
}
