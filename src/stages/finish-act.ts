import type { StopReason } from '../agent/stop-reason.ts';
import type { SavedPatch } from '../approval/state.ts';
import { collectPatch, outOfScopeChanges } from '../changes/collect.ts';
import type { ChangeSet } from '../changes/saved-patch.ts';
import { failed, isOutcome, type Outcome, outcomeOf } from '../core/result.ts';
import type { GateContext } from '../gate/call.ts';
import { remove } from '../os/files.ts';
import type { Spent } from '../plan/budget.ts';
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
  const request = amendmentFor(stop, outside, work, approved.grant);
  if (request) return amend(run, approved, request, output);
  if (stop.kind !== 'finished') return failed('internal', `Act ended as ${stop.kind}.`);
  return { status: work.files.length > 0 ? 'succeeded' : 'no_changes', summary: stop.summary };
}

/** Saves the patch, and ends the claim with a result or an amendment. */
export async function finishAct(run: Run, approved: ApprovedPlan, output: ActOutput): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { changes, spent, started } = output;
  const { work, leak } = await collectPatch(context, workspace, output);
  const outcome = leak ?? (await judge(run, approved, output, work).catch(outcomeOf));
  if (outcome.status === 'needs_approval') return outcome;

  const result = resultOf(context, approved.plan.task, context.redactor.value(outcome));
  const { status, reason, summary, checks, denied, sandbox, model } = result;
  const report = await reportOf(context, result);
  const acted = { status, reason, summary, checks, denied, sandbox, model, report, not_started: !started || undefined };
  const base = baseDigest(context, changes.head ?? changes.baseline.commit);
  const ended = await taskState.advance({ type: 'end', acted, spent, work, base });
  if (isOutcome(ended)) return ended;
  remove(context.folder.attempt);
  return outcome;
}
