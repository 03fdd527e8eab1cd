import { OpenAI } from 'openai/client';
import { SDK_OPTIONS, type SdkTransport, type TokenCounts } from '../adapter.ts';
import type { ModelEndpoint } from '../endpoint.ts';

/** The SDK adds headers that it finds in the process's environment, so all of its own are replaced. */
export const openAiClient = ({ url }: ModelEndpoint, { fetch, headers }: SdkTransport): OpenAI =>
  new OpenAI({
    ...SDK_OPTIONS,
    apiKey: 'unused',
    baseURL: url.href,
    fetch: (target, init) => fetch(target, { ...init, headers }),
  });

interface OpenAiUsage {
  input: number | undefined;
  output: number | undefined;
  total: number | undefined;
  details: { cached_tokens?: number; cache_write_tokens?: number } | undefined;
}

/** In both of OpenAI's formats, cached tokens are part of the input. */
export function tokensOf({ input, output, total, details }: OpenAiUsage): TokenCounts | undefined {
  if (!input) return undefined;
  return {
    input_tokens: input,
    // Gemini and xAI bill reasoning as output, but count it only in the total.
    output_tokens: Math.max(output ?? 0, (total ?? 0) - input),
    cache_read_tokens: details?.cached_tokens ?? 0,
    cache_write_tokens: details?.cache_write_tokens ?? 0,
  };
}
