import { calcPrice, type MatchLogic } from '@pydantic/genai-prices';
import type { TokenCounts } from './adapter.ts';

export interface Pricing {
  /** In US dollars. */
  cost(tokens: TokenCounts): number | null;
  window?: number;
}

/** A snapshot of a model costs what the model does. */
const SNAPSHOT = /([-@](\d{8}|\d{4}-\d\d-\d\d|latest))?(-v1(:0)?)?$/;

/** The table matches by prefix, which would price a new model as an old one. Only a whole name counts here. */
export function lookUp(providerId: string, name: string): Pricing | undefined {
  const sample = calcPrice({ input_tokens: 1000, output_tokens: 1000 }, name, { providerId });
  if (!sample || !(sample.total_price > 0 || name.endsWith(':free'))) return undefined;
  const { id, match, context_window } = sample.model;
  if (![id, ...namesIn(match)].map(stem).includes(stem(name))) return undefined;
  return {
    window: context_window,
    cost(tokens) {
      // The table throws on counts that do not add up, and a gateway may send such.
      const input_tokens = Math.max(tokens.input_tokens, tokens.cache_read_tokens + tokens.cache_write_tokens);
      return calcPrice({ ...tokens, input_tokens }, name, { providerId })?.total_price ?? null;
    },
  };
}

const stem = (name: string): string => name.toLowerCase().replace(SNAPSHOT, '');

function namesIn(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(namesIn);
  if ('equals' in match) return [match.equals];
  if ('contains' in match) return [match.contains];
  return 'starts_with' in match ? [match.starts_with] : [];
}
