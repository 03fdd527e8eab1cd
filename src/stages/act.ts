import { createBudgetTracker } from '../agent/budget.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import { beginAttempt } from '../changes/attempt.ts';
import { progressNote } from '../changes/progress.ts';
import { checkpointPatch } from '../changes/scope.ts';
import { createVerifier } from '../changes/verifier.ts';
import { endedBy, isOutcome, type Outcome } from '../core/result.ts';
import { actBriefing } from '../drivers/assignments.ts';
import { drive, type OpenDriver } from '../drivers/driver.ts';
import { loopDriver } from '../drivers/loop.ts';
import { scopeOf } from '../plan/draft.ts';
import { type ApprovedPlan, admit, claim } from '../revisions/admit.ts';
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
  warmUp(context, workspace, 'act');
  const state = await taskState.current();
  if (isOutcome(state)) return state;
  if (state.phase === 'idle') return { status: 'no_changes', summary: 'The last planning run found nothing to do.' };
  // An earlier job of the same CI run may have claimed the approval for this one.
  const claimed = state.lease?.stage === 'act' && state.lease.holder.id === taskState.holder.id;
  const approved = await admit(run, state, claimed ? 'acting' : 'proposed');
  return isOutcome(approved) ? approved : carryOut(run, approved);
}

/** Carries out a plan whose approval has been checked. */
export async function carryOut(
  run: Run,
  approved: ApprovedPlan,
  start: StartingPoint = { tree: approved.changes.tree, note: approved.state.work?.note },
  openDriver: OpenDriver = loopDriver,
): Promise<Outcome> {
  const { context, workspace } = run;
  const { state, plan, grant, now } = approved;
  const { baseline } = approved.changes;
  const budget = createBudgetTracker(plan.budget, state.spent);
  const environment = await openEnvironment(context, workspace, { mode: 'act', showed: plan.sandbox, budget });
  if (isOutcome(environment)) return environment;
  try {
    // Whatever needs a key or a server comes before the claim, so that the lack of one does not use the approval up.
    const runtime = await openToolRuntime(context, environment, { approved: { ...scopeOf(plan), trust: grant.trust } });
    const assignment = {
      ...actBriefing(runtime, approved, start.note),
      runtime,
      budget,
      request: plan,
      resume: start.resume,
    };
    const driver = await openDriver(context, assignment);
    environment.signal.throwIfAborted();
    const refusal = await claim(run, approved);
    if (refusal) return refusal;

    const claimedAt = context.events.length;
    const verifier = createVerifier(context, environment, runtime, baseline);
    const progress = () => ({
      gate: runtime.gate,
      note: progressNote(context.events, start.note),
      spent: budget.spent(),
    });
    const lease = renewLease(run, environment.abort, async () => ({
      work: await checkpointPatch(context, workspace.trees, { ...progress(), changes: await verifier.changes() }),
      spent: budget.spent(),
    }));
    let stop: StopReason | Outcome;
    try {
      await workspace.trees.move(now.tree, start.tree);
      beginAttempt(context, {
        plan_id: plan.id,
        workspace: workspace.root,
        baseline,
        spent: state.spent,
        note: state.work?.note,
      });
      stop = await drive(driver, assignment, async ({ kind }) => (kind === 'finished' ? verifier.check() : []));
    } catch (error) {
      stop = endedBy(environment.signal)(error);
    } finally {
      await lease.stop();
    }

    // No process may write while the changes are collected.
    await environment.close();
    const changes = await verifier.collect(!isOutcome(stop) && stop.kind === 'finished');
    return await finishAct(run, approved, { ...progress(), stop, changes, started: agentStarted(context, claimedAt) });
  } finally {
    await environment.close();
  }
}
