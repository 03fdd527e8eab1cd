import type { Config } from '../config/load.ts';
import type { GitLimits } from '../git/git.ts';
import { limitsFor } from '../plan/budget.ts';

/** After a cancellation git has this long to save the stage's work, which is less than the stage has. */
const CANCELLED_MS = 2500;
const LEAST_GRACE_MS = 3000;
const MOST_GRACE_MS = 60_000;

export interface StageGitLimits extends GitLimits {
  /** The deadline of the planning or the act that is under way. */
  deadline?: number;
}

/** No call of git outlasts the task's time limit. Past the deadline each gets a little time, so that work is saved. */
export function gitLimitsFor({ task, policy }: Config, cancellation: AbortSignal): StageGitLimits {
  const controller = new AbortController();
  const stopSoon = (): void => void setTimeout(() => controller.abort(cancellation.reason), CANCELLED_MS).unref();
  if (cancellation.aborted) stopSoon();
  else cancellation.addEventListener('abort', stopSoon);

  const whole = limitsFor('act', task.limits, policy).minutes * 60_000;
  const grace = Math.min(Math.max(whole / 10, LEAST_GRACE_MS), MOST_GRACE_MS);
  const limits: StageGitLimits = {
    signal: controller.signal,
    timeoutMs: () => (limits.deadline === undefined ? whole : Math.max(0, limits.deadline - Date.now())) + grace,
  };
  return limits;
}
