import { failed, type Outcome, type Usage } from '../core/result.ts';
import { addUsage, NO_USAGE } from '../core/usage.ts';
import { type RunningLimit, reached, type Spent } from '../plan/budget.ts';
import type { Limits } from '../plan/plan.ts';

const WARN_AT = 0.8;

/** Counts what a stage and its sub-agents spend against one budget. */
export interface BudgetTracker {
  limits: Limits;
  /** Epoch milliseconds. */
  deadline: number;
  spent(): Spent;
  /** Counts a request before it is made, so that parallel agents cannot overdraw. Gives the limit that forbids it. */
  take(): RunningLimit | undefined;
  add(usage: Usage): void;
  /** A limit that is nearly reached, once each. */
  warning(): RunningLimit | undefined;
}

export function createBudgetTracker(limits: Limits, before: Spent): BudgetTracker {
  const start = Date.now();
  const warned = new Set<RunningLimit>();
  let usage: Usage = before;
  let last = NO_USAGE;
  const spent = (): Spent => ({ ...usage, minutes: before.minutes + (Date.now() - start) / 60_000 });

  return {
    limits,
    deadline: start + (limits.minutes - before.minutes) * 60_000,
    spent,
    take() {
      const [limit] = reached(limits, spent());
      if (!limit) usage = { ...usage, requests: usage.requests + 1 };
      return limit;
    },
    add(more) {
      last = more;
      usage = addUsage(usage, { ...more, requests: 0 });
    },
    warning() {
      // Counting one more request like the last leaves even a tiny budget one turn in which to end well.
      const soon = { ...spent(), ...addUsage(usage, last) };
      const limit = reached(limits, soon, WARN_AT).find((key) => !warned.has(key));
      if (limit) warned.add(limit);
      return limit;
    },
  };
}

const UNITS: Record<RunningLimit, string> = {
  iterations: 'model requests',
  tokens: 'tokens',
  cost_usd: 'USD',
  minutes: 'minutes',
};

export const overLimit = (key: RunningLimit, limits: Limits): Outcome =>
  failed('limit', `Reached the limit of ${limits[key]} ${UNITS[key]} (limits.${key}).`);
