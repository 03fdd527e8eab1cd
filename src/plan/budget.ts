import type { Usage } from '../core/result.ts';
import { NO_USAGE } from '../core/usage.ts';
import { grouped } from '../core/wording.ts';
import type { CommandLimits } from '../gate/policy.ts';
import type { Limits } from './plan.ts';

/** What has been used of a budget, over every attempt under it. */
export interface Spent extends Usage {
  minutes: number;
}

export const NOTHING_SPENT: Spent = { ...NO_USAGE, minutes: 0 };

const RUNNING_LIMITS = ['iterations', 'tokens', 'cost_usd', 'minutes'] as const;
export type RunningLimit = (typeof RUNNING_LIMITS)[number];

const DEFAULTS = { tool_calls_per_iteration: 20, tokens: 5_000_000, minutes: 60 };
const ITERATIONS = { plan: 50, act: 150 };

/** The policy's layers, whose limits are ceilings. */
type Ceilings = readonly { limits: Partial<Limits> }[];

const BUDGET_KEYS = ['iterations', 'tool_calls_per_iteration', 'tokens', 'minutes', 'cost_usd'] as const;

/** Also drops the other keys that a file may have under `limits`. */
function capped(limits: Limits, ceilings: Ceilings): Limits {
  return lowestOf(BUDGET_KEYS, limits, ceilings) as Limits;
}

function lowestOf<Key extends string>(
  keys: readonly Key[],
  asked: Partial<Record<Key, number>>,
  ceilings: readonly { limits: Partial<Record<Key, number>> }[],
): Partial<Record<Key, number>> {
  const all = [asked, ...ceilings.map(({ limits }) => limits)];
  const lowest = keys.map((key) => [key, Math.min(...all.map((limits) => limits[key] ?? Infinity))]);
  return Object.fromEntries(lowest.filter(([, value]) => value !== Infinity));
}

export const limitsFor = (mode: 'plan' | 'act', asked: Partial<Limits>, ceilings: Ceilings): Limits =>
  capped({ iterations: ITERATIONS[mode], ...DEFAULTS, ...asked }, ceilings);

export const commandLimits = (asked: CommandLimits, ceilings: readonly { limits: CommandLimits }[]): CommandLimits =>
  lowestOf(['memory_mb', 'processes'], asked, ceilings);

export function used(spent: Spent, key: RunningLimit): number {
  const { requests, input_tokens, output_tokens, cost_usd, minutes } = spent;
  return { iterations: requests, tokens: input_tokens + output_tokens, cost_usd: cost_usd ?? 0, minutes }[key];
}

/** The limits of which at least `share` is used. */
export const reached = (limits: Limits, spent: Spent, share = 1): RunningLimit[] =>
  RUNNING_LIMITS.filter((key) => used(spent, key) >= (limits[key] ?? Number.POSITIVE_INFINITY) * share);

/** Doubles the limits that are at least half used, as far as the policy's ceilings let it. */
export function extended(limits: Limits, spent: Spent, ceilings: Ceilings): Limits {
  const doubled = reached(limits, spent, 0.5).map((key) => {
    const limit = limits[key] ?? 0;
    return [key, limit * Math.max(2, Math.ceil(used(spent, key) / limit) + 1)];
  });
  return capped({ ...limits, ...Object.fromEntries(doubled) }, ceilings);
}

export function describeBudget({ iterations, tokens, minutes, cost_usd }: Limits): string {
  const cost = cost_usd === undefined ? 'no cost limit' : `at most ${cost_usd} USD`;
  return `${iterations} model requests, ${grouped(tokens)} tokens, ${minutes} minutes, ${cost}`;
}
