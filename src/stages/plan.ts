import { createBudgetTracker } from '../agent/budget.ts';
import type { PlanningRecord } from '../approval/state.ts';
import { recoverKilledAct } from '../changes/attempt.ts';
import { precheck } from '../checks/precheck.ts';
import { endedBy, exitCode, isOutcome, type Outcome } from '../core/result.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { baseDigest } from '../revisions/basis.ts';
import { carryOver, holdsWork, requestFor } from '../revisions/carry-over.ts';
import { warmUp } from '../runtime/execution-env.ts';
import { newLease } from '../runtime/lease.ts';
import { agentStarted } from '../runtime/result.ts';
import type { Run } from '../runtime/run.ts';
import { lastTranscript } from '../runtime/run-folder.ts';
import { explore } from './explore.ts';

export type Recovery = 'retry' | 'continue';

export async function plan(run: Run): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const due = context.config.task.when === undefined || holdsWork(await taskState.stored());
  return (due ? undefined : await precheck(context, workspace)) ?? makePlan(run);
}

/** Plans, without the precheck. With `how`, it takes up the planning that failed, under the same budget. */
export async function makePlan(run: Run, how?: Recovery): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { config, folder, redactor } = context;
  warmUp(context, workspace, 'plan');
  await recoverKilledAct(run);
  const [before, now] = await Promise.all([taskState.stored(), workspace.trees.snapshot()]);
  const carried = await carryOver(workspace.trees, context.emit, before, now);
  const failed = how && before.setback?.planning;
  const request = requestFor(context, before, failed || carried.previous);
  const base = baseDigest(context, now.commit);
  // What was read on another base is out of date, so then neither the transcript nor its cost counts.
  const same = failed?.base === base ? failed : undefined;
  const planning: PlanningRecord = redactor.value({ ...request, base, spent: same?.spent ?? NOTHING_SPENT });
  const budget = createBudgetTracker(limitsFor('plan', config.task.limits, config.policy), planning.spent);
  const resume = same && how === 'continue' ? lastTranscript(folder, 'plan') : undefined;

  const planned_at = new Date(context.now()).toISOString();
  const state = await taskState.advance({ type: 'explore', lease: { ...newLease(run, 'plan'), planning }, planned_at });
  if (isOutcome(state)) return state;
  const leasedAt = context.events.length;
  const outcome = await explore(run, { state, carried, request, budget, resume }).catch(endedBy(context.signal));
  if (exitCode(outcome) === 0 || outcome.status === 'needs_approval' || outcome.reason === 'used') return outcome;

  const setback = {
    outcome: redactor.value(outcome),
    planning: { ...planning, spent: budget.spent() },
    not_started: !agentStarted(context, leasedAt) || undefined,
  };
  const recorded = await taskState.advance({ type: 'set_back', setback });
  return isOutcome(recorded) ? recorded : outcome;
}
