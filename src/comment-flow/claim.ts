/*
 * Three jobs of one CI run share a step, so that the one with the model needs no write token. The first takes the
 * lease in the store, the second works on a copy of the state, and the third writes that copy back (handover.ts).
 */
import { currentPlan, type Lease, mustPublish, type State } from '../approval/state.ts';
import { isOutcome, type Outcome, refused } from '../core/result.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { admit, claim } from '../revisions/admit.ts';
import { requestFor } from '../revisions/carry-over.ts';
import { newLease } from '../runtime/lease.ts';
import type { Run } from '../runtime/run.ts';
import { openTaskState } from '../runtime/task-state.ts';
import { closes, type FlowCommand, isRecovery } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import { isStale, rejectByComment, withRequest } from './steps.ts';

/** The time that the jobs may spend in queues and set-up, on top of the step's own limit. */
const SLACK_MINUTES = 60;

/** A job that is run again has another attempt number, so it cannot use the claim a second time. */
export const holderOf = ({ options: { platform } }: ThreadEvent): string =>
  `${platform.ci?.name ?? 'run'}-${platform.ci?.attempt ?? 1}`;

export const asHolder = (run: Run, id: string): Run => ({
  ...run,
  taskState: openTaskState(run.context, run.taskState.store, { id }),
});

const leaseFor = (run: Run, stage: Lease['stage'], minutes: number): Lease =>
  newLease(run, stage, (minutes + SLACK_MINUTES) * 60_000);

/** Uses up the approval, if the command would, and keeps other runs away. `succeeded` means that there is work to do. */
export async function claimForNextJob(given: Run, command: FlowCommand, event: ThreadEvent): Promise<Outcome> {
  if (command.verb === 'ask') return { status: 'succeeded', summary: 'The next job may answer the question.' };
  const run = asHolder(given, holderOf(event));
  const state = await run.taskState.stored();
  const busy = 'Another run is working on this task. Wait for it to end.';
  if (state.lease) return event.trigger.at ? { status: 'waiting', summary: busy } : refused('used', busy);
  // A rejection is recorded here, so that its feedback outlives a next job that dies.
  if (command.verb === 'reject') {
    const rejected = await rejectByComment(run, command);
    if (rejected.status !== 'succeeded') return rejected;
    if (closes(command)) return { ...rejected, status: 'no_changes' };
  }

  const plans = command.verb === 'plan' || command.verb === 'reject' || (isRecovery(command) && state.setback);
  if (plans || mustPublish(state)) return claimPlanning(run, command, state);
  const approved = await admit(run, state, isRecovery(command) ? 'stopped' : 'proposed');
  if (isOutcome(approved))
    return command.verb === 'due' || isStale(command, approved, state) ? claimPlanning(run, command, state) : approved;
  const { budget, revision } = approved.plan;
  const refusal = await claim(run, approved, leaseFor(run, 'act', budget.minutes));
  return refusal ?? { status: 'succeeded', summary: `Claimed revision ${revision} for the next job.` };
}

async function claimPlanning(run: Run, command: FlowCommand, state: State): Promise<Outcome> {
  const { config, redactor } = run.context;
  const failed = isRecovery(command) ? state.setback?.planning : undefined;
  const { context } = command.verb === 'plan' ? withRequest(run, state, command.text) : run;
  const request = requestFor(
    context,
    state,
    ['reject', 'approve'].includes(command.verb) ? currentPlan(state) : failed,
  );
  const planning = redactor.value({ base: '', spent: NOTHING_SPENT, ...failed, ...request });
  const lease = leaseFor(run, 'plan', limitsFor('plan', config.task.limits, config.policy).minutes);
  const leased = await run.taskState.advance({ type: 'explore', lease: { ...lease, planning } });
  return isOutcome(leased) ? leased : { status: 'succeeded', summary: 'Claimed the task for the next job.' };
}
