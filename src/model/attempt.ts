import { parseOrNothing } from '../config/json.ts';
import type { ModelEndpoint } from './endpoint.ts';
import { ModelError, serverError, toModelError } from './error.ts';

const MAX_ERROR_BYTES = 64 * 1024;

/**
 * One attempt at a request, which `call` makes through an SDK. The `fetch` that it is given adds the key, ends a
 * stalled stream and reads error bodies, of which the SDKs drop the unusual ones. Rejects only when `signal` aborts.
 */
export async function attemptRequest<T>(
  endpoint: ModelEndpoint,
  { signal, stall_ms }: { signal: AbortSignal; stall_ms: number },
  call: (send: typeof fetch) => Promise<T>,
): Promise<T | ModelError> {
  signal.throwIfAborted();
  // The SDKs wrap or swallow errors from `fetch`, so the first error is kept as the reason for the abort.
  const attempt = new AbortController();
  const cancel = (): void => attempt.abort();
  const stall = setTimeout(
    () => attempt.abort(new ModelError('server', `nothing came for ${stall_ms / 1000} s`)),
    stall_ms,
  );
  signal.addEventListener('abort', cancel);

  async function* watched({ body }: Response): AsyncGenerator<Uint8Array> {
    for await (const chunk of body ?? []) {
      stall.refresh();
      yield chunk;
    }
  }

  const send: typeof fetch = async (url, init) => {
    try {
      const response = await endpoint.fetch(url, {
        ...init,
        body: wellFormed(String(init?.body)),
        signal: attempt.signal,
      });
      if (!isStream(response)) throw await readError(response);
      return new Response(watched(response), response);
    } catch (error) {
      attempt.abort(error);
      throw error;
    }
  };

  try {
    return await call(send);
  } catch (error) {
    // This closes a connection that the server left open, and keeps the reason of an earlier abort.
    attempt.abort(error);
    signal.throwIfAborted();
    return toModelError(attempt.signal.reason);
  } finally {
    clearTimeout(stall);
    signal.removeEventListener('abort', cancel);
  }
}

/** Some servers mislabel their streams, so anything but JSON or HTML counts as one. */
const isStream = ({ status, headers }: Response): boolean =>
  status === 200 && !/^(application\/json|text\/html)/i.test(headers.get('content-type') ?? '');

async function readError({ status, headers, body }: Response): Promise<ModelError> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_ERROR_BYTES) break;
  }
  const text = bytes.toString();
  if (status >= 400) return serverError(parseOrNothing(text) ?? text, status, headers);
  if (/"error"\s*:\s*[{"]/.test(text)) return serverError(parseOrNothing(text) ?? text);
  const found = status >= 300 ? 'a redirect, which is never followed' : headers.get('content-type');
  return new ModelError('not_found', `HTTP ${status}: expected an event stream and got ${found ?? 'nothing'}`);
}

/** Text cut between the halves of an emoji would make some APIs refuse this request and every later one. */
const wellFormed = (json: string): string =>
  json.includes('\\ud') ? json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, (_, slash) => slash ?? '\\ufffd') : json;
