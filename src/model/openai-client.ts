import { OpenAI } from 'openai/client';
import { SDK_OPTIONS, type TokenCounts } from './adapter.ts';
import type { ModelEndpoint } from './endpoint.ts';

export const clientFor = ({ url }: ModelEndpoint, send: typeof fetch): OpenAI =>
  new OpenAI({ ...SDK_OPTIONS, baseURL: url.href, fetch: send });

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
