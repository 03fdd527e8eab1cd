import { createBudgetTracker } from '../agent/budget.ts';
import type { PlanningRecord, SavedPatch, State } from '../approval/state.ts';
import { recoverKilledAct } from '../changes/attempt.ts';
import { snapshotWith } from '../changes/saved-patch.ts';
import { precheck } from '../checks/precheck.ts';
import { rehearses } from '../config/task.ts';
import { endedBy, exitCode, isOutcome, type Outcome } from '../core/result.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import type { PlanRequest } from '../plan/plan.ts';
import { obstacleToPublishing } from '../publishing/obstacles.ts';
import { baseDigest } from '../revisions/basis.ts';
import { carryOver, discardWork, hidesWork, isWorthKeeping, requestFor, restoreWork } from '../revisions/carry-over.ts';
import { warmUp } from '../runtime/execution-env.ts';
import { newLease } from '../runtime/lease.ts';
import { nameClash, taskFileOf } from '../runtime/name-clash.ts';
import { agentStarted } from '../runtime/result.ts';
import type { Run } from '../runtime/run.ts';
import { lastTranscript } from '../runtime/run-folder.ts';
import { explore } from './explore.ts';
import type { RehearsalEnd } from './rehearse.ts';

export type Recovery = 'retry' | 'continue';

export async function plan(run: Run): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const due = context.config.task.when === undefined || hidesWork(await taskState.stored());
  return (due ? undefined : await precheck(context, workspace)) ?? makePlan(run);
}

/** Plans, without the precheck. With `how`, it takes up the planning that failed, under the same budget. */
export async function makePlan(run: Run, how?: Recovery): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { config, folder, redactor, emit } = context;
  warmUp(context, workspace, 'plan');
  await recoverKilledAct(run);
  const before = await taskState.stored();
  const obstacle = (await nameClash(context, before)) ?? (await obstacleToPublishing(context, workspace.git));
  if (obstacle) return obstacle;
  const now = await snapshotWith(workspace.trees, before.work);
  const fromPlan = await carryOver(workspace.trees, emit, before, now);
  const failed = how && before.setback?.planning;
  const request = requestFor(context, before, failed || fromPlan.previous);
  const work = unfinishedWork(before, request, how);
  if (how === 'retry') discardWork(context, before.setback?.planning?.work);
  const carried = { ...fromPlan, ...(work && (await restoreWork(workspace.trees, emit, now, work))) };

  const base = baseDigest(context, now.commit);
  // What was read on another base is out of date, so then the transcript does not count, nor its cost unless its work is kept.
  const same = failed?.base === base ? failed : undefined;
  const spent = (work ? failed : same)?.spent ?? NOTHING_SPENT;
  const planning: PlanningRecord = { ...redactor.value(request), base, spent, work };
  const limits = limitsFor(rehearses(config.task) ? 'act' : 'plan', config.task.limits, config.policy);
  const budget = createBudgetTracker(limits, spent);
  const resume = same && how === 'continue' && !context.thread?.hint ? lastTranscript(folder, 'plan') : undefined;

  const history = { planned_at: new Date(context.now()).toISOString(), task_file: taskFileOf(context) };
  const lease = { ...newLease(run, 'plan'), planning };
  const state = await taskState.advance({ type: 'explore', lease, history, after: before.history ?? {} });
  if (isOutcome(state)) return state;
  const leasedAt = context.events.length;
  const job = { state, carried, request, budget, resume };
  const { work: saved = work, ...outcome }: RehearsalEnd = await (rehearses(config.task)
    ? import('./rehearse.ts').then(({ rehearse }) => rehearse(run, job))
    : explore(run, job)
  ).catch(endedBy(context.signal));
  if (exitCode(outcome) === 0 || outcome.status === 'needs_approval' || outcome.reason === 'used') return outcome;

  const setback = {
    outcome: redactor.value(outcome),
    planning: { ...planning, spent: budget.spent(), work: saved },
    not_started: !agentStarted(context, leasedAt) || undefined,
  };
  const recorded = await taskState.advance({ type: 'set_back', setback });
  return isOutcome(recorded) ? recorded : outcome;
}

/** What a rehearsal that failed has saved. A new planning of the same request takes it up unless it failed at the task. */
function unfinishedWork({ setback }: State, { request }: PlanRequest, how?: Recovery): SavedPatch | undefined {
  const { planning, outcome } = setback ?? {};
  const wanted = how ? how === 'continue' : planning?.request === request && isWorthKeeping(outcome);
  return wanted && planning?.work?.patch ? planning.work : undefined;
}
