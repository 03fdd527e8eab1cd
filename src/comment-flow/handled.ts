import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import { exitCode, isOutcome, type Outcome } from '../core/result.ts';
import { tallyOf } from '../events/tally.ts';
import type { TooFew } from '../forge/approvals.ts';
import { commentOn } from '../forge/plan-comment.ts';
import { skipped } from '../forge/platform.ts';
import type { Run } from '../runtime/run.ts';
import { publish } from '../stages/publish.ts';
import type { FlowCommand } from './commands.ts';
import type { ThreadEvent } from './event.ts';

const KEPT_EVENTS = 200;

export interface ThreadOutcome extends TooFew {
  /** The thread has been told before, or another job will tell it. */
  reported?: boolean;
  /** The task's `when` turned down a request that may have been meant for another task. */
  declined?: boolean;
  /** A tick found an approval that does not count. Its author is told, and the job stays green. */
  uncounted?: Outcome;
}

const HANDLED = skipped('This event has been dealt with.');

const idOf = ({ trigger, options }: ThreadEvent): number | undefined =>
  trigger.comment?.id ?? (trigger.step === 'plan' ? options.platform.ci?.id : undefined);

const withHandled = (state: State, handled: number[]): State => ({ ...state, thread: { ...state.thread, handled } });

/**
 * Records the event, so that it is followed once however often it is delivered or its job is run again. Gives an
 * outcome if it was recorded before. An approval needs no record, since the claim uses it up.
 */
export async function markHandled(
  run: Run,
  event: ThreadEvent,
  command: FlowCommand,
): Promise<ThreadOutcome | undefined> {
  const id = idOf(event);
  if (!id || command.verb === 'approve') return undefined;
  const marked = await run.taskState.update((state) => {
    const handled = state.thread?.handled ?? [];
    return handled.includes(id) ? HANDLED : withHandled(state, [...handled, id].slice(-KEPT_EVENTS));
  });
  if (marked === HANDLED) return repeat(run, event);
  return isOutcome(marked) ? marked : undefined;
}

/** Lets the event be followed again. */
export async function unmark({ taskState }: Run, event: ThreadEvent): Promise<void> {
  const id = idOf(event);
  await taskState.update((state) => {
    const handled = state.thread?.handled ?? [];
    return id && handled.includes(id)
      ? withHandled(
          state,
          handled.filter((one) => one !== id),
        )
      : HANDLED;
  });
}

/** A failure that cost nothing may be tried again by running the job again. */
export async function unmarkIfFree(run: Run, event: ThreadEvent, outcome: Outcome): Promise<void> {
  const free = tallyOf(run.context.events).usage.requests === 0 && outcome.reason !== 'used';
  if (exitCode(outcome) !== 0 && free) await unmark(run, event);
}

/** A job that is run again finishes what costs nothing, and does not turn a failure green. */
async function repeat(run: Run, { options, comments }: ThreadEvent): Promise<ThreadOutcome> {
  const state = await run.taskState.stored();
  if (state.lease) return HANDLED;
  if (options.mode === 'auto' && mustPublish(state)) return publish(run);
  const failure = state.setback?.outcome ?? (state.phase === 'stopped' ? state.acted : undefined);
  if (failure) return { status: failure.status, reason: failure.reason, summary: failure.summary, reported: true };
  const plan = state.phase === 'proposed' ? currentPlan(state) : undefined;
  return plan && !commentOn(plan, comments) ? { status: 'planned', summary: plan.summary } : HANDLED;
}
