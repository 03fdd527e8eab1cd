import { overLimit } from '../agent/budget.ts';
import { mustPublish } from '../approval/state.ts';
import { recoverKilledAct } from '../changes/attempt.ts';
import { locatePatch } from '../changes/saved-patch.ts';
import { invalid, isOutcome, type Outcome } from '../core/result.ts';
import type { Trees } from '../git/trees.ts';
import { extended, reached } from '../plan/budget.ts';
import { NO_SCOPE, needsModel } from '../plan/draft.ts';
import { type ApprovedPlan, admit } from '../revisions/admit.ts';
import { amend } from '../revisions/amend.ts';
import { discardWork } from '../revisions/carry-over.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { lastTranscript } from '../runtime/run-folder.ts';
import { carryOut, type StartingPoint } from './act.ts';
import { makePlan, type Recovery } from './plan.ts';

/** Takes up whichever stage did not end well: planning, act or publishing. */
export async function recover(run: Run, how: Recovery): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  await recoverKilledAct(run);
  const state = await taskState.current();
  if (isOutcome(state)) return state;
  if (state.setback && !state.lease) return makePlan(run, how);
  if (mustPublish(state)) return (await import('./publish.ts')).publish(run);
  if (state.phase === 'proposed') {
    return invalid(`There is nothing to ${how}: the current plan has not been started. Use \`runner act\`.`);
  }
  const approved = await admit(run, state, 'stopped');
  if (isOutcome(approved)) return approved;
  if (!needsModel(approved.plan)) return carryOut(run, approved);
  const start =
    how === 'continue' ? whereItStopped(context, approved) : await cleanSlate(context, workspace.trees, approved);
  return (await askForBudget(run, approved, start)) ?? carryOut(run, approved, start);
}

function whereItStopped({ folder, thread }: RunContext, { state, plan, changes, now }: ApprovedPlan): StartingPoint {
  // The transcript says more than the note, but only in the working tree that still has the last act's changes.
  // A hint needs a new first message.
  const resume = changes.tree === now.tree && !thread?.hint ? lastTranscript(folder, 'act', plan.id) : undefined;
  return { tree: changes.tree, note: state.work?.note ?? '', resume };
}

async function cleanSlate(
  context: RunContext,
  trees: Trees,
  { state, plan, changes }: ApprovedPlan,
): Promise<StartingPoint> {
  discardWork(context, state.work);
  // The work that the approver saw is part of the plan, so a clean slate still has it.
  const planned = await locatePatch(trees, changes.baseline, state.approved_work);
  return { tree: planned?.tree ?? changes.baseline.tree, note: plan.work?.note };
}

/** An approval whose budget is spent cannot go on, so a person is asked for more. */
async function askForBudget(
  run: Run,
  approved: ApprovedPlan,
  { tree, note = '' }: StartingPoint,
): Promise<Outcome | undefined> {
  const { plan, changes, now, state } = approved;
  const { spent } = state;
  const [limit] = reached(plan.budget, spent);
  if (!limit) return undefined;
  const over = overLimit(limit, plan.budget);
  if (reached(extended(plan.budget, spent, run.context.config.policy), spent).length > 0) {
    const next = "The policy's limits allow no more. `runner plan` makes a new plan that keeps the work so far.";
    return { ...over, summary: `${over.summary} ${next}` };
  }
  await run.workspace.trees.move(now.tree, tree);
  const request = { ...NO_SCOPE, budget: true, reason: over.summary };
  return amend(run, approved, request, { changes: { ...changes, tree }, spent, note });
}
