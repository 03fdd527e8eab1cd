import { OpenAI } from 'openai/client';
import { SDK_OPTIONS, type SdkTransport } from '../adapter.ts';
import type { ModelEndpoint } from '../endpoint.ts';

/** The SDK adds headers that it finds in the process's environment, so all of its own are replaced. */
export const openAiClient = ({ url }: ModelEndpoint, { fetch, headers }: SdkTransport): OpenAI =>
  new OpenAI({
    ...SDK_OPTIONS,
    apiKey: 'unused',
    baseURL: url.href,
    fetch: (target, init) => fetch(target, { ...init, headers }),
  });
