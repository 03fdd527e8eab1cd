import { once, setMaxListeners } from 'node:events';
import { pipeline, type Readable } from 'node:stream';
import zlib from 'node:zlib';
import { Client } from 'undici';
import { dialRequest } from './dial.ts';
import { findRoute, type RouteOptions, UrlRefusal } from './route.ts';

export interface GuardedOptions extends RouteOptions {
  signal?: AbortSignal;
  /** Of the body, once decompressed. A longer one is cut. */
  maxBytes: number;
  /** In seconds, for everything from the first lookup to the last byte. */
  timeout?: number;
  /** Called before each redirect is followed. It may throw to refuse. */
  onRedirect?(url: URL): void;
}

export interface Page {
  /** Where the redirects ended. */
  url: string;
  status: number;
  headers: Headers;
  body: Buffer;
  truncated: boolean;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { 'user-agent': 'gated-runner', accept: '*/*', 'accept-encoding': 'gzip, br' };

/** GETs a URL under the URL policy, redirects included. The message of what it throws is fit for the model. */
export async function guardedFetch(address: string | URL, options: GuardedOptions): Promise<Page> {
  const { timeout = 30 } = options;
  const finished = new AbortController();
  const timer = setTimeout(() => finished.abort(new Error(`No complete answer within ${timeout} s.`)), timeout * 1000);
  const signal = options.signal ? AbortSignal.any([finished.signal, options.signal]) : finished.signal;
  setMaxListeners(0, signal);
  try {
    signal.throwIfAborted();
    // A lookup cannot be cancelled, only abandoned.
    const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason));
    return await Promise.race([aborted, follow(String(address), options, signal)]);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
    finished.abort();
  }
}

async function follow(first: string, options: GuardedOptions, signal: AbortSignal): Promise<Page> {
  let url = parse(first);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { status, headers, body } = await get(url, options, signal);
    const location = headers.get('location');
    if (!REDIRECTS.includes(status) || location === null) {
      return { url: url.href, status, headers, ...(await readAtMost(decoded(body, headers), options.maxBytes)) };
    }
    url = parse(location, url);
    options.onRedirect?.(url);
  }
  throw new Error(`${first} redirects more than ${MAX_REDIRECTS} times.`);
}

function parse(text: string, base?: URL): URL {
  if (!URL.canParse(text, base?.href))
    throw new UrlRefusal(`${text} is not a URL. Give one that starts with https://.`);
  const url = new URL(text, base);
  if (url.username || url.password) throw new UrlRefusal('A URL may not hold a user name or password.');
  return url;
}

async function get(
  url: URL,
  options: RouteOptions,
  signal: AbortSignal,
): Promise<{ status: number; headers: Headers; body: Readable }> {
  const { socket, path, headers } = await dialRequest(url, await findRoute(url, options), signal);
  // undici gets the one checked connection, and no way to make another.
  const connect: Client.Options['connect'] = (_target, done) =>
    queueMicrotask(() => (socket.destroyed ? done(new Error(`${url.host} hung up.`), null) : done(null, socket)));
  const response = await new Client(url.origin, { connect }).request({
    method: 'GET',
    path,
    headers: { ...HEADERS, ...headers, host: url.host },
    signal,
  });
  const fields = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  // The body of a redirect is never read, and ends with the signal.
  return { status: response.statusCode, headers: new Headers(fields), body: response.body.on('error', () => {}) };
}

function decoded(body: Readable, headers: Headers): Readable {
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? '';
  if (!['gzip', 'deflate', 'br'].includes(encoding)) return body;
  return pipeline(body, encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip(), () => {});
}

async function readAtMost(body: Readable, maxBytes: number): Promise<Pick<Page, 'body' | 'truncated'>> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}
