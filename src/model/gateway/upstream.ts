import type { IncomingHttpHeaders } from 'node:http';
import type { ModelEndpoint } from '../endpoint.ts';
import type { ScreenedRequest } from './screen.ts';

/** The agent's headers that are passed on. They choose a version of the API, and say which client and session asks. */
const PASSED =
  /^(anthropic-(beta|version)|openai-beta|user-agent|originator|session-id|x-(claude-code|codex|openai)-.*)$/;

async function headersFor(
  endpoint: ModelEndpoint,
  { api }: ScreenedRequest,
  given: IncomingHttpHeaders,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const passed = Object.entries(given).flatMap(([name, value]) => (PASSED.test(name) ? [[name, String(value)]] : []));
  const { authorization, ...own } = await endpoint.headers(signal);
  const headers: Record<string, string> = { ...Object.fromEntries(passed), ...own };
  const betas = [given['anthropic-beta'], own['anthropic-beta']].filter(Boolean);
  if (betas.length > 0) headers['anthropic-beta'] = betas.join(',');
  if (api.family === 'anthropic' && !endpoint.preset.cloud) headers['anthropic-version'] ??= '2023-06-01';
  if (!authorization) return headers;
  // Gemini's own API takes a key only in this header.
  const isGeminiKey = api.family === 'gemini' && !endpoint.spec.headers?.authorization;
  return {
    ...headers,
    ...(isGeminiKey ? { 'x-goog-api-key': authorization.replace(/^Bearer /, '') } : { authorization }),
  };
}

/** A cloud's client rewrites and signs the request, and gives the reply in Anthropic's own form. */
async function sendToCloud(
  endpoint: ModelEndpoint,
  { path, body }: ScreenedRequest,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Response> {
  const { messagesClient } = await import('../clients/messages.ts');
  // The SDK would turn an error's body into a message.
  let failure: Response | undefined;
  const client = await messagesClient(endpoint, {
    headers,
    async fetch(url, init) {
      const response = await endpoint.fetch(url, { ...init, signal });
      if (response.ok) return response;
      failure = response;
      throw new Error(`HTTP ${response.status}`);
    },
  });
  return client
    .post(path, { body, stream: Boolean(body.stream), signal })
    .asResponse()
    .catch((error) => failure ?? Promise.reject(error));
}

const BASE_SUFFIX = { anthropic: /(\/v1)?\/?$/, openai: /\/?$/, gemini: /(\/openai)?\/?$/ };

/** Sends a request to the task's provider, with the real credentials. */
export async function sendUpstream(
  endpoint: ModelEndpoint,
  request: ScreenedRequest,
  given: IncomingHttpHeaders,
  signal: AbortSignal,
): Promise<Response> {
  async function send(): Promise<Response> {
    const headers = await headersFor(endpoint, request, given, signal);
    if (endpoint.preset.cloud) return sendToCloud(endpoint, request, headers, signal);
    const url = endpoint.url.href.replace(BASE_SUFFIX[request.api.family], '') + request.path;
    return endpoint.fetch(url, { method: 'POST', headers, body: Buffer.from(JSON.stringify(request.body)), signal });
  }
  const response = await send();
  if (response.status !== 401 || !endpoint.auth.discard) return response;
  // A token may be revoked, or expire, before its time.
  endpoint.auth.discard();
  await response.body?.cancel();
  return send();
}
