import path from 'node:path';
import * as z from 'zod';
import { abandoned, INTERRUPTED } from '../approval/machine.ts';
import { outcomeSchema, stateSchema } from '../approval/schema.ts';
import { currentPlan, type Lease, mustPublish, type State } from '../approval/state.ts';
import { parseOrNothing } from '../config/json.ts';
import { failed, isOutcome, type Outcome, outcomeOf, refused } from '../core/result.ts';
import { fits, record } from '../core/schema.ts';
import type { Env } from '../os/env.ts';
import { readIfExists, remove, writeJson } from '../os/files.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { admit, claim } from '../revisions/admit.ts';
import { requestFor } from '../revisions/carry-over.ts';
import { newLease } from '../runtime/lease.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run, StageFunction } from '../runtime/run.ts';
import { openTaskState } from '../runtime/task-state.ts';
import { publish } from '../stages/publish.ts';
import { folderStore } from '../store/folder.ts';
import type { ThreadEvent } from './event.ts';
import { forget } from './once.ts';
import { asking, type CommentCommand, closes, rejectByComment } from './steps.ts';

/*
 * Three jobs of one workflow run share a step, so that the one with the model needs no write token. The first takes
 * the lease in the store, the second works on a copy of the state, and the third writes that copy back.
 */

/** The time that the jobs may spend in queues and set-up, on top of the step's own limit. */
const SLACK_MINUTES = 60;

/** What the second job leaves in the run folder for the third. */
interface Handover {
  version: 1;
  holder: string;
  outcome: Outcome;
  state: State;
}

const handoverSchema = record<Handover>({
  version: z.literal(1),
  holder: z.string(),
  outcome: outcomeSchema,
  state: stateSchema,
});

export const handoverFile = (dir: string): string => path.join(dir, 'handover.json');

const runOf = (env: Env): string => `github-run-${env.GITHUB_RUN_ID}-`;

/** A job that is run again has another attempt number, so it cannot use the claim a second time. */
const holderOf = (env: Env): string => `${runOf(env)}${env.GITHUB_RUN_ATTEMPT ?? 1}`;

const holding = (run: Run, id: string): Run => ({
  ...run,
  taskState: openTaskState(run.context, run.taskState.store, { id }),
});

const isRecovery = ({ verb }: CommentCommand): boolean => verb === 'retry' || verb === 'continue';

const leaseFor = (run: Run, stage: Lease['stage'], minutes: number): Lease =>
  newLease(run, stage, (minutes + SLACK_MINUTES) * 60_000);

/** Uses up the approval, if the order would, and keeps other runs away. `succeeded` means that there is work to do. */
export async function claimStep(given: Run, order: CommentCommand): Promise<Outcome> {
  const run = holding(given, holderOf(given.context.options.env));
  const state = await run.taskState.stored();
  if (state.lease) return refused('used', 'Another run is working on this task. Wait for it to end.');
  // A rejection is recorded here, so that its feedback outlives a next job that dies.
  if (order.verb === 'reject') {
    const rejected = await rejectByComment(run, order);
    if (rejected.status !== 'succeeded') return rejected;
    if (closes(order)) return { ...rejected, status: 'no_changes' };
  }

  const resumes = isRecovery(order);
  const mayAct = order.verb !== 'plan' && order.verb !== 'reject' && !(resumes && state.setback);
  if (mayAct && !mustPublish(state)) {
    const admitted = await admit(run, state, resumes ? 'stopped' : 'proposed');
    if (!isOutcome(admitted)) {
      const refusal = await claim(run, admitted, leaseFor(run, 'act', admitted.plan.budget.minutes));
      return (
        refusal ?? { status: 'succeeded', summary: `Claimed revision ${admitted.plan.revision} for the next job.` }
      );
    }
    if (order.verb !== 'due') return admitted;
  }
  const { minutes } = limitsFor('plan', run.context.config.task.limits, run.context.config.policy);
  const earlier = resumes ? state.setback?.planning : order.verb === 'reject' ? currentPlan(state) : undefined;
  const asked = requestFor((order.verb === 'plan' ? asking(run, state, order.text) : run).context, state, earlier);
  const planning = run.context.redactor.value({
    base: '',
    spent: NOTHING_SPENT,
    ...(resumes && state.setback?.planning),
    ...asked,
  });
  const leased = await run.taskState.advance({
    type: 'explore',
    lease: { ...leaseFor(run, 'plan', minutes), planning },
  });
  return isOutcome(leased) ? leased : { status: 'succeeded', summary: 'Claimed the task for the next job.' };
}

/** Runs `step` on a private copy of the state as it was before this run's claim. */
export async function handingOver(run: Run, order: CommentCommand, step: StageFunction): Promise<Outcome> {
  const holder = holderOf(run.context.options.env);
  const { lease, ...state } = await holding(run, holder).taskState.stored();
  if (lease?.holder.id !== holder) {
    return refused(
      'used',
      'A read-only job needs the claim of a `mode: claim` job in the same attempt. Run all the jobs again.',
    );
  }
  const phase = lease.stage === 'plan' ? state.phase : isRecovery(order) ? 'stopped' : 'proposed';
  remove(run.context.folder.state);
  const store = { ...folderStore<State>(run.context.folder.state), shared: true };
  await store.swap('0', { ...state, phase, acted: phase === 'stopped' ? (state.acted ?? INTERRUPTED) : state.acted });
  const taskState = openTaskState(run.context, store);
  const outcome = run.context.redactor.value(await step({ ...run, taskState }).catch(outcomeOf));
  const left = await taskState.stored();
  writeJson(handoverFile(run.context.folder.dir), { version: 1, holder, outcome, state: left } satisfies Handover);
  return outcome;
}

/** Ends this run's claim with what the read-only job left, if there was one, and publishes what is ready. */
export async function takeOver(run: Run, visit: ThreadEvent): Promise<Outcome> {
  const { env } = run.context.options;
  const file = handoverFile(run.context.folder.dir);
  const text = readIfExists(file)?.toString();
  const handover = text === undefined ? undefined : (parseOrNothing(text) ?? null);
  if (handover !== undefined && !fits(handoverSchema, handover)) {
    return refused('tampered', `${file} is not what a read-only job leaves. Run all the jobs again.`);
  }
  const holder = handover?.holder.startsWith(runOf(env)) ? handover.holder : holderOf(env);
  const ours = holding(run, holder);
  const claimed = (await ours.taskState.stored()).lease?.holder.id === holder;
  if (claimed) {
    const written = await ours.taskState.update(async (stored) => {
      if (stored.lease?.holder.id !== holder) return refused('used', 'Another run has taken this task over.');
      if (!handover) return abandoned(stored);
      const { state } = handover;
      const retired = [...new Set([...stored.retired, ...state.retired])];
      return { ...(state.lease ? abandoned(state) : state), retired, thread: stored.thread };
    });
    if (isOutcome(written)) return written;
    if (!handover) {
      await forget(run, visit);
      return failed('internal', 'The job that held the claim left no result. Comment `/runner retry`.');
    }
  }
  const state = await run.taskState.stored();
  if (!handover || mustPublish(state)) return publish(run);
  if (!claimed) return refused('used', "This job's work has been handed over already, or its claim ran out.");
  const plan = currentPlan(state);
  if (plan) loadPlan(run.context, plan);
  return handover.outcome;
}
