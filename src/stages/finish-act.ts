import type { StopReason } from '../agent/stop-reason.ts';
import type { SavedPatch } from '../approval/state.ts';
import { collectPatch, outOfScopeChanges } from '../changes/collect.ts';
import { type ChangeSet, locatePatch } from '../changes/saved-patch.ts';
import type { Target } from '../checks/tree-files.ts';
import { exitCode, failed, isOutcome, type Outcome, outcomeOf } from '../core/result.ts';
import type { GateContext } from '../gate/call.ts';
import type { Trees } from '../git/trees.ts';
import { remove } from '../os/files.ts';
import type { Spent } from '../plan/budget.ts';
import { needsModel } from '../plan/draft.ts';
import type { ApprovedPlan } from '../revisions/admit.ts';
import { amend, amendmentFor } from '../revisions/amend.ts';
import { baseDigest } from '../revisions/basis.ts';
import { commandLine } from '../runtime/command-line.ts';
import { reportOf, resultOf } from '../runtime/result.ts';
import type { Run } from '../runtime/run.ts';

/** Why an act's driver stopped, and what it left. */
export interface ActOutput {
  stop: StopReason | Outcome;
  changes: ChangeSet;
  gate: GateContext;
  spent: Spent;
  note: string;
  /** The agent got as far as an answer or a call. */
  started: boolean;
  /** Set if the checks ran on that commit, and not on the workspace's. */
  target?: Target;
}

async function departsFromDiff(
  trees: Trees,
  { plan, state }: ApprovedPlan,
  { baseline, tree }: ChangeSet,
): Promise<boolean> {
  if (!plan.rehearsal || !needsModel(plan)) return false;
  const planned = await locatePatch(trees, baseline, state.approved_work);
  return !planned || (await trees.changes(planned.tree, tree)).length > 0;
}

/** Checks the changes against the plan, and proposes an amendment if they need one. */
async function judge(run: Run, approved: ApprovedPlan, output: ActOutput, work: SavedPatch): Promise<Outcome> {
  const { context, workspace } = run;
  const { stop } = output;
  if (isOutcome(stop)) {
    const next = `\`${commandLine(context, 'continue')}\` goes on from here, and \`retry\` starts again.`;
    return { ...stop, summary: `${stop.summary}\nThe work so far is saved: ${next}` };
  }
  const outside = await outOfScopeChanges(context, workspace.trees, output);
  if (isOutcome(outside)) return outside;
  const differsFromApproved = await departsFromDiff(workspace.trees, approved, output.changes);
  const request = amendmentFor(stop, { outside, work, differsFromApproved }, approved);
  if (request) return amend(run, approved, request, output);
  if (stop.kind !== 'finished') return failed('internal', `Act ended as ${stop.kind}.`);
  return { status: work.files.length > 0 ? 'succeeded' : 'no_changes', summary: stop.summary };
}

/** Saves the patch, and ends the claim with a result or an amendment. */
export async function finishAct(run: Run, approved: ApprovedPlan, output: ActOutput): Promise<Outcome> {
  const { work, refusal } = await collectPatch(run.context, run.workspace, output);
  const outcome = refusal ?? (await judge(run, approved, output, work).catch(outcomeOf));
  return outcome.status === 'needs_approval' ? outcome : endAct(run, approved, outcome, { ...output, work });
}

/** Ends the claim, and stores what a later job needs to publish the result or to take the work up. */
export async function endAct(
  { context, taskState }: Run,
  { plan }: ApprovedPlan,
  outcome: Outcome,
  {
    changes,
    spent,
    work,
    started,
    target,
  }: Pick<ActOutput, 'changes' | 'spent' | 'started' | 'target'> & { work?: SavedPatch },
): Promise<Outcome> {
  const result = resultOf(context, plan.task, context.redactor.value(outcome));
  const { status, reason, summary, checks, denied, sandbox, model } = result;
  const report = await reportOf(context, result);
  const facts = { checked_on: target?.commit ?? changes.baseline.commit, not_started: !started || undefined };
  const acted = { status, reason, summary, checks, denied, sandbox, model, report, ...facts };
  const base = baseDigest(context, changes.head ?? changes.baseline.commit);
  const ended = await taskState.advance({ type: 'end', acted, spent, work, base });
  if (isOutcome(ended)) return ended;
  remove(context.folder.attempt);
  if (exitCode(outcome) === 0) remove(context.folder.actStart);
  return outcome;
}
