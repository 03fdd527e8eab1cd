import { createBudgetTracker } from '../agent/budget.ts';
import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import { approvedScope } from '../approval/standing.ts';
import { beginAttempt } from '../changes/attempt.ts';
import { checkpointPatch } from '../changes/collect.ts';
import { progressNote } from '../changes/progress.ts';
import { warnOfUncommitted } from '../changes/unshipped.ts';
import { createVerifier } from '../changes/verifier.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { rehearses, usesCleanTree } from '../config/task.ts';
import { endedBy, isOutcome, type Outcome, refused } from '../core/result.ts';
import { actBriefing } from '../drivers/assignments.ts';
import { drive, type OpenDriver, objectionTo, type Review } from '../drivers/driver.ts';
import { loopDriver } from '../drivers/loop.ts';
import { needsModel } from '../plan/draft.ts';
import { targetOf } from '../publishing/target.ts';
import { type ApprovedPlan, admit, claim } from '../revisions/admit.ts';
import { startDeadline } from '../runtime/deadline.ts';
import { openEnvironment, warmUp } from '../runtime/execution-env.ts';
import { renewLease } from '../runtime/lease.ts';
import { agentStarted } from '../runtime/result.ts';
import type { Run } from '../runtime/run.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';
import { finishAct } from './finish-act.ts';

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

/** The driver works in the workspace, held to the plan. */
export async function actWith(
  openDriver: OpenDriver,
  run: Run,
  approved: ApprovedPlan,
  start: StartingPoint = { tree: approved.changes.tree, note: approved.state.work?.note },
): Promise<Outcome> {
  const { context, workspace } = run;
  const { state, plan, grant, now } = approved;
  const { baseline } = approved.changes;
  const clean = usesCleanTree(context.config.task);
  const target = clean ? await targetOf(context, workspace, baseline) : undefined;
  const budget = createBudgetTracker(plan.budget, state.spent);
  const deadline = startDeadline(context, budget);
  const { signal } = deadline;
  const environment = await openEnvironment(context, workspace, { mode: 'act', showed: plan.sandbox, signal });
  if (isOutcome(environment)) return environment;
  const taskTrees = clean
    ? openTaskTrees(context, workspace, { baseline, target, use: 'beside_agent', signal })
    : undefined;
  try {
    // Whatever needs a key, a server or a registry comes before the claim, so that the lack of one does not use the approval up.
    const runtime = await openToolRuntime(context, environment, {
      approved: approvedScope(plan, grant, context.config.policy),
    });
    const assignment = {
      ...actBriefing(context, runtime, approved, start.note),
      runtime,
      budget,
      request: plan,
      resume: start.resume,
    };
    const driver = await openDriver(context, assignment);
    signal.throwIfAborted();
    const refusal = (await taskTrees?.prepare()) ?? (await claim(run, approved));
    if (refusal) return refusal;

    const claimedAt = context.events.length;
    const verifier = createVerifier(context, environment, runtime, {
      plan,
      baseline,
      restored: state.work?.files ?? [],
      taskTrees,
    });
    const review: Review = async ({ kind }) =>
      kind === 'finished' ? objectionTo(await verifier.check(), SAY.fixChecks) : undefined;
    const progress = () => ({
      gate: runtime.gate,
      note: progressNote(context.events, start.note),
      spent: budget.spent(),
    });
    const lease = renewLease(run, deadline.abort, async () => ({
      work: await checkpointPatch(context, workspace.trees, { ...progress(), changes: await verifier.changes() }),
      spent: budget.spent(),
    }));
    let attempt: { stop(): void } | undefined;
    let stop: StopReason | Outcome;
    try {
      await workspace.trees.move(now.tree, start.tree);
      attempt = beginAttempt(context, {
        plan_id: plan.id,
        workspace: workspace.root,
        baseline,
        spent: state.spent,
        note: state.work?.note,
      });
      stop = (await verifier.begin(start.tree)) ?? (await drive(driver, assignment, review));
    } catch (error) {
      stop = endedBy(signal)(error);
    } finally {
      attempt?.stop();
      await lease.stop();
    }

    // No process may write while the changes are collected.
    await environment.close();
    const finished = !isOutcome(stop) && stop.kind === 'finished';
    const changes = await verifier.collect(finished);
    if (finished && !target) await warnOfUncommitted(context, workspace.trees, baseline);
    return await finishAct(run, approved, {
      ...progress(),
      stop,
      changes,
      target,
      started: agentStarted(context, claimedAt),
    });
  } finally {
    deadline.clear();
    await environment.close();
    await taskTrees?.close();
  }
}
