import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { parseOrNothing } from '../../config/json.ts';
import type { Redactor } from '../../events/redact.ts';
import type { ModelEndpoint } from '../endpoint.ts';
import { ModelError, serverError, toModelError } from '../error.ts';
import { findFallback } from '../fallbacks.ts';
import { bounded, readWhole } from '../reply-limit.ts';
import type { ScreenedRequest } from './screen.ts';
import { sendUpstream } from './upstream.ts';

const RETURNED = /^(content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id|x-codex-.*)$/;

export interface RelayOptions {
  endpoint: ModelEndpoint;
  maxReplyBytes: number;
  redactor: Redactor;
}

export interface Relayed {
  /** As much of the reply as arrived. Absent where the provider did no work. */
  reply?: string;
  error?: ModelError;
}

/** An error in a form that the clients of all the APIs can read. */
export function sendError(response: ServerResponse, status: number, message: string): void {
  const error = { type: status < 500 ? 'invalid_request_error' : 'api_error', code: status, message };
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
}

/** The gateway may have added these two fields to a chat request, so it is for the gateway to take them back. */
function amended(request: ScreenedRequest, error: ModelError): ScreenedRequest | undefined {
  if (request.path !== '/chat/completions' || error.kind !== 'request') return undefined;
  const { stream_options, max_tokens } = request.body;
  const fallback = findFallback(error, { stream_options, max_tokens });
  return fallback && { ...request, body: fallback.apply(request.body) };
}

/** Sends one request on, and streams the answer back as it comes. */
export async function relay(
  options: RelayOptions,
  request: ScreenedRequest,
  given: IncomingHttpHeaders,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<Relayed> {
  const { endpoint, maxReplyBytes, redactor } = options;
  const chunks: Uint8Array[] = [];
  const received = (): string => Buffer.concat(chunks).toString();
  try {
    const answer = await sendUpstream(endpoint, request, given, signal);
    const { status } = answer;
    const headers = Object.fromEntries([...answer.headers].filter(([name]) => RETURNED.test(name)));
    if (status >= 400) {
      // A provider may quote the key that it refuses.
      const text = redactor.text(await readWhole(answer));
      const error = serverError(parseOrNothing(text) ?? text, status, answer.headers);
      const again = amended(request, error);
      if (again) return relay(options, again, given, response, signal);
      response.writeHead(status, headers).end(text);
      return { error };
    }
    if (status >= 300) {
      await answer.body?.cancel();
      throw new ModelError('not_found', `HTTP ${status}: a redirect, which is never followed`);
    }
    response.writeHead(status, headers);
    for await (const chunk of bounded(answer, maxReplyBytes)) {
      chunks.push(chunk);
      if (!response.write(chunk)) await once(response, 'drain', { signal });
    }
    response.end();
    return { reply: received() };
  } catch (thrown) {
    if (signal.aborted && chunks.length > 0) return { reply: received() };
    if (signal.aborted)
      return { reply: '', error: new ModelError('server', 'the agent hung up before any answer came') };
    const error = toModelError(thrown);
    if (!response.headersSent) {
      sendError(response, error.kind === 'not_found' ? 404 : 502, redactor.text(error.message));
      return { error };
    }
    response.destroy();
    return { error, reply: received() };
  }
}
