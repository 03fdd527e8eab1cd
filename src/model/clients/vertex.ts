import { AnthropicVertex, type ClientOptions } from '@anthropic-ai/vertex-sdk/client';
import type { ClientFactory } from './options.ts';

/** The token is in the request's headers. Without an `authClient`, the SDK would ask the metadata service for one. */
const authClient = { getRequestHeaders: async () => new Headers() } as ClientOptions['authClient'];

export const createClient: ClientFactory = (options, { cloud }) =>
  new AnthropicVertex({
    ...options,
    baseURL: `${options.baseURL}/v1`,
    authClient,
    region: cloud?.region,
    projectId: cloud?.project,
  });
