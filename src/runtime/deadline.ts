import { type BudgetTracker, overLimit } from '../agent/budget.ts';
import { type Outcome, StageError } from '../core/result.ts';
import { LONGEST_TIMER_MS } from '../os/process.ts';
import type { RunContext } from './context.ts';

export interface Deadline {
  /** Aborts on cancellation, when the budget's minutes are spent, and on `abort`. */
  signal: AbortSignal;
  abort(outcome: Outcome): void;
  clear(): void;
}

export function startDeadline(context: RunContext, budget: BudgetTracker): Deadline {
  const controller = new AbortController();
  const abort = (outcome: Outcome): void => controller.abort(new StageError(outcome));
  const left = Math.min(Math.max(0, budget.deadline - Date.now()), LONGEST_TIMER_MS);
  const timer = setTimeout(abort, left, overLimit('minutes', budget.limits)).unref();
  const signal = AbortSignal.any([context.signal, controller.signal]);
  context.gitLimits.deadline = budget.deadline;
  function clear(): void {
    clearTimeout(timer);
    if (!signal.aborted) context.gitLimits.deadline = undefined;
  }
  return { signal, abort, clear };
}
