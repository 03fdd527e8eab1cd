import type { ModelSpec } from '../config/task.ts';
import type { TokenCounts } from './adapter.ts';
import type { ModelEndpoint } from './endpoint.ts';
import type { Pricing } from './price-table.ts';

/** The task's price, else the table's, else none. The table is a megabyte of code, so it loads only here. */
export async function findPricing({ spec, preset }: ModelEndpoint): Promise<Pricing | undefined> {
  const { price } = spec;
  if (price) return { cost: (tokens) => costAt(price, tokens) };
  if (!preset.prices) return undefined;
  const { lookUp } = await import('./price-table.ts');
  return lookUp(preset.prices, spec.name);
}

function costAt(price: NonNullable<ModelSpec['price']>, tokens: TokenCounts): number {
  const { input, output, cache_read = input, cache_write = input } = price;
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = tokens;
  const fresh = Math.max(0, input_tokens - cache_read_tokens - cache_write_tokens);
  return (
    (fresh * input + cache_read_tokens * cache_read + cache_write_tokens * cache_write + output_tokens * output) / 1e6
  );
}
