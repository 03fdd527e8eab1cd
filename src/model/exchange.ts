import { parseOrNothing } from '../config/json.ts';
import type { Endpoint } from './endpoint.ts';
import { Fault, faultOf, reported } from './fault.ts';
import type { Post, Posted } from './post.ts';
import type { Link } from './wire.ts';

const HEADERS = { 'content-type': 'application/json', 'user-agent': 'gated-runner' };

const MAX_ERROR_BYTES = 64 * 1024;

interface Route {
  endpoint: Endpoint;
  post: Post;
  stall_ms: number;
}

/**
 * One attempt at a request, which `talk` makes through an SDK. The link that it is given adds the key, watches for
 * silence and reads error bodies, of which the SDKs drop the unusual ones. Rejects only when `signal` aborts.
 */
export async function exchange<T>(
  { endpoint, post, stall_ms }: Route,
  signal: AbortSignal,
  talk: (link: Link) => Promise<T>,
): Promise<T | Fault> {
  signal.throwIfAborted();
  // The SDKs wrap or swallow what goes wrong beneath them, so a fault travels as the reason for the abort.
  const attempt = new AbortController();
  const cancel = (): void => attempt.abort();
  const stall = setTimeout(() => attempt.abort(new Fault('server', `nothing came for ${stall_ms / 1000} s`)), stall_ms);
  signal.addEventListener('abort', cancel);

  async function* watched(body: Posted['body']): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      stall.refresh();
      yield chunk;
    }
  }

  async function send(url: string, init?: RequestInit): Promise<Response> {
    // The SDKs add any headers that they find in the process's environment, so only this one is passed on.
    const version = init?.headers && new Headers(init.headers).get('anthropic-version');
    const headers = { ...HEADERS, ...(version && { 'anthropic-version': version }), ...endpoint.credentials };
    const answer = await post(url, { headers, body: wellFormed(String(init?.body)), signal: attempt.signal });
    if (!isStream(answer)) throw await refusal(answer);
    return new Response(watched(answer.body), { headers: answer.headers });
  }

  const link: Link = (url, init) =>
    send(String(url), init).catch((error) => {
      attempt.abort(faultOf(error));
      throw error;
    });

  try {
    return await talk(link);
  } catch (error) {
    // This closes a connection that the server left open, and keeps the reason of an earlier abort.
    attempt.abort(error);
    signal.throwIfAborted();
    return faultOf(attempt.signal.reason);
  } finally {
    clearTimeout(stall);
    signal.removeEventListener('abort', cancel);
  }
}

/** Some servers mislabel their streams, so only what is plainly a document counts as something else. */
const isStream = ({ status, headers }: Posted): boolean =>
  status === 200 && !/^(application\/json|text\/html)/i.test(headers.get('content-type') ?? '');

async function refusal({ status, headers, body }: Posted): Promise<Fault> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_ERROR_BYTES) break;
  }
  const text = bytes.toString();
  if (status >= 400) return reported(parseOrNothing(text) ?? text, status, headers);
  if (/"error"\s*:\s*[{"]/.test(text)) return reported(parseOrNothing(text) ?? text);
  const found = status >= 300 ? 'a redirect, which is never followed' : headers.get('content-type');
  return new Fault('not_found', `HTTP ${status}: expected an event stream and got ${found ?? 'nothing'}`);
}

/** Text cut between the halves of an emoji would make some APIs refuse this request and every later one. */
const wellFormed = (json: string): string =>
  json.includes('\\ud') ? json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, (_, slash) => slash ?? '\\ufffd') : json;
