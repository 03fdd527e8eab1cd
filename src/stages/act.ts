import { createBudgetTracker } from '../agent/budget.ts';
import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import { approvedScope } from '../approval/standing.ts';
import { beginAttempt } from '../changes/attempt.ts';
import { checkpointPatch } from '../changes/collect.ts';
import { progressNote } from '../changes/progress.ts';
import { warnOfUncommitted } from '../changes/unshipped.ts';
import { createVerifier, type Verifier } from '../changes/verifier.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { rehearses, usesCleanTree } from '../config/task.ts';
import { endedBy, isOutcome, type Outcome, refused } from '../core/result.ts';
import { actBriefing } from '../drivers/assignments.ts';
import { type Assignment, type Driver, drive, type OpenDriver, objectionTo, type Review } from '../drivers/driver.ts';
import { loopDriver } from '../drivers/loop.ts';
import { needsModel } from '../plan/draft.ts';
import { targetOf } from '../publishing/target.ts';
import { type ApprovedPlan, admit, claim } from '../revisions/admit.ts';
import type { RunContext } from '../runtime/context.ts';
import { type Deadline, startDeadline } from '../runtime/deadline.ts';
import { type ExecutionEnv, openEnvironment, warmUp } from '../runtime/execution-env.ts';
import { type Checkpoint, renewLease } from '../runtime/lease.ts';
import { agentStarted } from '../runtime/result.ts';
import type { Run } from '../runtime/run.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';
import { type ActOutput, finishAct } from './finish-act.ts';

/** Where an act starts from. */
export interface StartingPoint {
  /** The tree to work from, and what the model is told of it. */
  tree: string;
  note?: string;
  /** A transcript to go on from. */
  resume?: string;
}

export async function act(run: Run): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  if (!rehearses(context.config.task)) warmUp(context, workspace, 'act');
  const state = await taskState.current();
  if (isOutcome(state)) return state;
  if (state.phase === 'idle' && state.setback) {
    return refused('missing', `There is no plan, because the last planning failed: ${state.setback.outcome.summary}`);
  }
  if (state.phase === 'idle') return { status: 'no_changes', summary: 'The last planning run found nothing to do.' };
  // An earlier job of the same CI run may have claimed the approval for this one.
  const claimed = state.lease?.stage === 'act' && state.lease.holder.id === taskState.holder.id;
  const approved = await admit(run, state, claimed ? 'acting' : 'proposed');
  return isOutcome(approved) ? approved : carryOut(run, approved);
}

/** Carries out a plan whose approval has been checked. */
export async function carryOut(run: Run, approved: ApprovedPlan, start?: StartingPoint): Promise<Outcome> {
  if (needsModel(approved.plan)) return actWith(loopDriver, run, approved, start);
  return (await import('./apply.ts')).applyDiff(run, approved);
}

/** An act from its claim on. */
interface ClaimedAct {
  approved: ApprovedPlan;
  start: StartingPoint;
  driver: Driver;
  assignment: Assignment;
  verifier: Verifier;
  deadline: Deadline;
}

/** The driver works in the workspace, held to the plan. */
export async function actWith(
  openDriver: OpenDriver,
  run: Run,
  approved: ApprovedPlan,
  start: StartingPoint = { tree: approved.changes.tree, note: approved.state.work?.note },
): Promise<Outcome> {
  const { context, workspace } = run;
  const { task, policy } = context.config;
  const { state, plan, grant } = approved;
  const { baseline } = approved.changes;
  const target = usesCleanTree(task) ? await targetOf(context, workspace, baseline) : undefined;
  const budget = createBudgetTracker(plan.budget, state.spent);
  const deadline = startDeadline(context, budget);
  const { signal } = deadline;
  const taskTrees = usesCleanTree(task)
    ? openTaskTrees(context, workspace, { baseline, target, use: 'beside_agent', signal })
    : undefined;
  let environment: ExecutionEnv | undefined;
  try {
    // Whatever needs a key, a server or a registry comes before the claim, so that the lack of one does not use the approval up.
    const opened = await openEnvironment(context, workspace, { mode: 'act', showed: plan.sandbox, signal });
    if (isOutcome(opened)) return opened;
    environment = opened;
    const runtime = await openToolRuntime(context, environment, { approved: approvedScope(plan, grant, policy) });
    const briefing = actBriefing(context, runtime, approved, start.note);
    const assignment = { ...briefing, runtime, budget, request: plan, resume: start.resume };
    const driver = await openDriver(context, assignment);
    signal.throwIfAborted();
    const refusal = (await taskTrees?.prepare()) ?? (await claim(run, approved));
    if (refusal) return refusal;

    const claimedAt = context.events.length;
    const restored = state.work?.files ?? [];
    const verifier = createVerifier(context, environment, runtime, { plan, baseline, restored, taskTrees });
    const claimed = { approved, start, driver, assignment, verifier, deadline };
    const stop = await restoreAndDrive(run, claimed);

    // No process may write while the changes are collected.
    await environment.close();
    const finished = !isOutcome(stop) && stop.kind === 'finished';
    const changes = await verifier.collect(finished);
    if (finished && !target) await warnOfUncommitted(context, workspace.trees, baseline);
    const started = agentStarted(context, claimedAt);
    return await finishAct(run, approved, { ...progressOf(context, claimed), stop, changes, target, started });
  } finally {
    deadline.clear();
    await environment?.close();
    await taskTrees?.close();
  }
}

/** Restores the saved work, then runs the driver and the checks until they pass or the tries are spent. */
async function restoreAndDrive(run: Run, claimed: ClaimedAct): Promise<StopReason | Outcome> {
  const { context, workspace } = run;
  const { approved, start, driver, assignment, verifier, deadline } = claimed;
  const { state, plan, now, changes } = approved;
  const review: Review = async ({ kind }) =>
    kind === 'finished' ? objectionTo(await verifier.check(), SAY.fixChecks) : undefined;
  const lease = renewLease(run, deadline.abort, () => checkpoint(run, claimed));
  let attempt: { stop(): void } | undefined;
  try {
    await workspace.trees.move(now.tree, start.tree);
    attempt = beginAttempt(context, {
      plan_id: plan.id,
      workspace: workspace.root,
      baseline: changes.baseline,
      spent: state.spent,
      note: state.work?.note,
    });
    return (await verifier.begin(start.tree)) ?? (await drive(driver, assignment, review));
  } catch (error) {
    return endedBy(deadline.signal)(error);
  } finally {
    attempt?.stop();
    await lease.stop();
  }
}

function progressOf(
  { events }: RunContext,
  { assignment: { runtime, budget }, start }: ClaimedAct,
): Pick<ActOutput, 'gate' | 'note' | 'spent'> {
  return { gate: runtime.gate, note: progressNote(events, start.note), spent: budget.spent() };
}

async function checkpoint({ context, workspace }: Run, claimed: ClaimedAct): Promise<Checkpoint> {
  const changes = await claimed.verifier.changes();
  const { gate, note, spent } = progressOf(context, claimed);
  return { work: await checkpointPatch(context, workspace.trees, { gate, changes, note }), spent };
}
