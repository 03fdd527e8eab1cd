import { overLimit } from '../agent/budget.ts';
import { mustPublish } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome } from '../core/result.ts';
import { writeAtomic } from '../os/files.ts';
import { extended, reached } from '../plan/budget.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import { actOn, type Start } from './act.ts';
import { type ApprovedPlan, admit } from './acting/admit.ts';
import { recoverKilledAct } from './acting/attempt.ts';
import { amend } from './acting/conclude.ts';
import { locateWork, patchOf } from './acting/work.ts';
import { makePlan, type Recovery } from './plan.ts';
import { lastTranscript } from './session/run-folder.ts';
import type { Session } from './session/session.ts';
import { readState } from './session/state.ts';

async function startOf(session: Session, { state, plan, span, now }: ApprovedPlan, how: Recovery): Promise<Start> {
  if (how === 'continue') {
    // The transcript says more than the note, but only where the last act's changes still lie.
    const resume = span.tree === now.tree ? lastTranscript(session.folder, 'act', plan.id) : undefined;
    return { tree: span.tree, note: state.work?.note ?? '', resume };
  }
  if (state.work?.patch) writeAtomic(session.folder.discarded, patchOf(state.work));
  // The work that the approver saw is part of the plan, so a clean slate still has it.
  const approved = await locateWork(session, span.baseline, state.approved_work);
  return { tree: approved?.tree ?? span.baseline.tree, note: plan.work?.note };
}

/** An approval whose budget is spent cannot go on, so a person is asked for more. */
async function askForBudget(
  session: Session,
  admitted: ApprovedPlan,
  { tree, note = '' }: Start,
): Promise<Outcome | undefined> {
  const {
    plan,
    span,
    now,
    state: { spent },
  } = admitted;
  const [limit] = reached(plan.budget, spent);
  if (!limit) return undefined;
  const over = overLimit(limit, plan.budget);
  if (reached(extended(plan.budget, spent, session.config.policy), spent).length > 0) {
    const next = "The policy's limits allow no more. `runner plan` makes a new plan that keeps the work so far.";
    return { ...over, summary: `${over.summary} ${next}` };
  }
  await session.trees.move(now.tree, tree);
  return amend(
    session,
    admitted,
    { ...NO_SCOPE, budget: true, reason: over.summary },
    { span: { ...span, tree }, spent, note },
  );
}

/** Takes up whichever stage did not end well: planning, act or publishing. */
export async function recoverStep(session: Session, how: Recovery): Promise<Outcome> {
  await recoverKilledAct(session);
  const state = await readState(session);
  if (state.setback && !state.lease) return makePlan(session, how);
  if (mustPublish(state)) return (await import('./publish.ts')).publishStep(session);
  if (state.phase === 'proposed') {
    return invalid(`There is nothing to ${how}: the current plan has not been started. Use \`runner act\`.`);
  }
  const admitted = await admit(session, state, ['stopped']);
  if (isOutcome(admitted)) return admitted;
  const start = await startOf(session, admitted, how);
  return (await askForBudget(session, admitted, start)) ?? actOn(session, admitted, start);
}
