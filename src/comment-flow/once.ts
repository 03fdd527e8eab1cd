import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import { endedBy, exitCode, isOutcome, type Outcome } from '../core/result.ts';
import { tallyOf } from '../events/tally.ts';
import { markerOf } from '../forge/github/marker.ts';
import { skipped } from '../forge/github/trigger.ts';
import type { Run } from '../runtime/run.ts';
import { publish } from '../stages/publish.ts';
import type { ThreadEvent } from './event.ts';
import type { CommentCommand } from './steps.ts';

const KEPT_EVENTS = 200;

/** With `silent`, the thread has been told of this outcome before. */
export type ThreadReply = Outcome & { silent?: boolean };

const DEALT_WITH = skipped('This event has been dealt with.');

const idOf = ({ trigger, options }: ThreadEvent): number =>
  trigger.comment?.id ?? (trigger.step === 'plan' ? Number(options.env.GITHUB_RUN_ID) : 0);

const withHandled = (state: State, handled: number[]): State => ({ ...state, thread: { ...state.thread, handled } });

/** Lets the event be followed again. */
export const forget = (run: Run, visit: ThreadEvent): Promise<unknown> =>
  run.taskState.update(async (state) =>
    withHandled(state, state.thread?.handled?.filter((id) => id !== idOf(visit)) ?? []),
  );

/** A job that is run again finishes what costs nothing, and does not turn a failure green. */
async function again(run: Run, { options: { mode = 'auto' }, comments }: ThreadEvent): Promise<ThreadReply> {
  const state = await run.taskState.stored();
  if (state.lease) return DEALT_WITH;
  if (mode === 'auto' && mustPublish(state)) return publish(run);
  const failure = state.setback?.outcome ?? (state.phase === 'stopped' ? state.acted : undefined);
  if (failure) return { status: failure.status, reason: failure.reason, summary: failure.summary, silent: true };
  const plan = state.phase === 'proposed' ? currentPlan(state) : undefined;
  const unposted = plan && !comments.some(({ body }) => markerOf(body)?.plan === plan.id);
  return unposted ? { status: 'planned', summary: plan.summary } : DEALT_WITH;
}

/**
 * Follows an event once, however often it is delivered or its job is run again, unless it failed and cost nothing.
 * An approval needs no such record, since the claim uses it up.
 */
export async function once(
  run: Run,
  visit: ThreadEvent,
  { verb }: CommentCommand,
  step: () => Promise<Outcome>,
): Promise<ThreadReply> {
  const id = idOf(visit);
  if (!id || verb === 'approve') return step();
  const noted = await run.taskState.update(async (state) => {
    const handled = state.thread?.handled ?? [];
    return handled.includes(id) ? DEALT_WITH : withHandled(state, [...handled, id].slice(-KEPT_EVENTS));
  });
  if (isOutcome(noted)) return noted === DEALT_WITH ? again(run, visit) : noted;
  const outcome = await step().catch(endedBy(run.context.signal));
  const free = tallyOf(run.context.events).usage.requests === 0 && outcome.reason !== 'used';
  if (exitCode(outcome) !== 0 && free) await forget(run, visit);
  return outcome;
}
