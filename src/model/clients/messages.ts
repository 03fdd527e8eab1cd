import type { Middleware } from '@anthropic-ai/sdk/core/middleware';
import { SDK_OPTIONS, type SdkTransport } from '../adapter.ts';
import type { ModelEndpoint } from '../endpoint.ts';
import type { ClientFactory, MessagesClient } from './options.ts';

export function loadClient(provider: string): Promise<{ createClient: ClientFactory }> {
  if (provider === 'bedrock') return import('./bedrock.ts');
  if (provider === 'vertex') return import('./vertex.ts');
  return provider === 'foundry' ? import('./foundry.ts') : import('./anthropic.ts');
}

/** The official client for an endpoint that speaks Anthropic's Messages API. A cloud's client rewrites and signs requests. */
export async function messagesClient(
  endpoint: ModelEndpoint,
  { fetch, headers }: Pick<SdkTransport, 'fetch' | 'headers'>,
): Promise<MessagesClient> {
  // The SDK adds headers that it finds in the process's environment, so of its own only the version is kept.
  const setHeaders: Middleware = (request, next) => {
    const version = { 'anthropic-version': String(request.headers.get('anthropic-version')) };
    return next({ ...request, headers: new Headers({ ...version, ...headers }) });
  };
  const { createClient } = await loadClient(endpoint.spec.provider);
  const baseURL = endpoint.url.href.replace(/(\/v1)?\/?$/, '');
  const options = { ...SDK_OPTIONS, baseURL, fetch, middleware: [setHeaders], streamIdleTimeout: null };
  return createClient({ ...options, openTelemetry: false }, endpoint);
}
