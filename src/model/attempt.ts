import { parseOrNothing } from '../config/json.ts';
import type { SdkTransport } from './adapter.ts';
import type { ModelEndpoint } from './endpoint.ts';
import { ModelError, serverError, toModelError } from './error.ts';
import { bounded, readWhole } from './reply-limit.ts';
import { asEventStream } from './unstreamed.ts';

/**
 * One attempt at a request, which `call` makes through an SDK. The `fetch` that it is given ends a stalled
 * stream and reads error bodies, of which the SDKs drop the unusual ones. Rejects only when `signal` aborts.
 */
export async function attemptRequest<T>(
  endpoint: ModelEndpoint,
  { signal, stall_ms, maxBytes }: { signal: AbortSignal; stall_ms: number; maxBytes: number },
  call: (transport: Omit<SdkTransport, 'prepare'>) => Promise<T>,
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

  async function* watched(response: Response): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of bounded(response, maxBytes)) {
        stall.refresh();
        yield chunk;
      }
    } catch (error) {
      if (error instanceof ModelError) attempt.abort(error);
      throw error;
    }
  }

  const send: typeof fetch = async (url, init) => {
    try {
      const response = await endpoint.fetch(url, { ...init, signal: attempt.signal });
      return isStream(response) ? new Response(watched(response), response) : await readDocument(response, endpoint);
    } catch (error) {
      attempt.abort(error);
      throw error;
    }
  };

  try {
    return await call({ fetch: send, headers: await endpoint.headers(attempt.signal) });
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

/** An answer that is not a stream is an error, unless it is the whole reply at once. */
async function readDocument(response: Response, { preset }: ModelEndpoint): Promise<Response> {
  const { status, headers } = response;
  const text = await readWhole(response);
  const document = parseOrNothing(text) ?? text;
  if (status >= 400) throw serverError(document, status, headers);
  if ([document].flat().some((one) => Object(one).error)) throw serverError(document);
  const events = status === 200 && asEventStream(document, preset.wire);
  if (events) return new Response(events);
  const found = status >= 300 ? 'a redirect, which is never followed' : headers.get('content-type');
  throw new ModelError('not_found', `HTTP ${status}: expected an event stream and got ${found ?? 'nothing'}`);
}
