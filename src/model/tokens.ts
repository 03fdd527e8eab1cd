// Each API's count of tokens, as ours.
import type { CompletionUsage } from 'openai/resources/completions';
import type { ResponseUsage } from 'openai/resources/responses/responses';
import type { TokenCounts } from './adapter.ts';

/** Anthropic counts cached tokens apart from `input_tokens`. */
export function anthropicTokens(counts: Record<string, number>): TokenCounts {
  const { input_tokens = 0, output_tokens = 0 } = counts;
  const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0 } = counts;
  return {
    input_tokens: input_tokens + read + written,
    output_tokens,
    cache_read_tokens: read,
    cache_write_tokens: written,
  };
}

export const responsesTokens = (usage?: Partial<ResponseUsage>): TokenCounts | undefined =>
  withCachedInput(usage?.input_tokens, usage?.output_tokens, usage?.total_tokens, usage?.input_tokens_details);

export const chatTokens = (usage?: Partial<CompletionUsage>): TokenCounts | undefined =>
  withCachedInput(usage?.prompt_tokens, usage?.completion_tokens, usage?.total_tokens, usage?.prompt_tokens_details);

export const geminiTokens = (usage?: Record<string, number>): TokenCounts | undefined =>
  withCachedInput(usage?.promptTokenCount, usage?.candidatesTokenCount, usage?.totalTokenCount, {
    cached_tokens: usage?.cachedContentTokenCount,
  });

/** For the formats in which cached tokens are part of the input. */
function withCachedInput(
  input: number | undefined,
  output: number | undefined,
  total: number | undefined,
  details: { cached_tokens?: number; cache_write_tokens?: number } | undefined,
): TokenCounts | undefined {
  if (!input) return undefined;
  return {
    input_tokens: input,
    // Gemini and xAI bill reasoning as output, but count it only in the total.
    output_tokens: Math.max(output ?? 0, (total ?? 0) - input),
    cache_read_tokens: details?.cached_tokens ?? 0,
    cache_write_tokens: details?.cache_write_tokens ?? 0,
  };
}
