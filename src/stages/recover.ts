import { overLimit } from '../agent/meter.ts';
import type { State } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome } from '../events/result.ts';
import { extended, reached } from '../plan/budget.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import { readIfExists, writeAtomic } from '../workspace/files.ts';
import { actOn } from './act.ts';
import { type Admission, admit } from './acting/admit.ts';
import { salvage } from './acting/attempt.ts';
import { amend } from './acting/conclude.ts';
import { locateWork, patchOf } from './acting/work.ts';
import { makePlan } from './plan.ts';
import { transcriptsIn } from './session/run-folder.ts';
import type { Session } from './session/session.ts';
import { readState, storedState } from './session/state.ts';

export type Recovery = 'retry' | 'continue';

function lastTranscript({ folder }: Session, mode: 'plan' | 'act', id = ''): string | undefined {
  const last = transcriptsIn(folder).at(-1);
  return last?.endsWith(`-${mode}.jsonl`) && readIfExists(last)?.includes(id) ? last : undefined;
}

/** An approval whose budget is spent cannot go on, so a person is asked for more. */
async function askForBudget(session: Session, admitted: Admission): Promise<Outcome | undefined> {
  const { plan, state, span } = admitted;
  const { spent } = state;
  const [limit] = reached(plan.budget, spent);
  if (!limit) return undefined;
  const { summary, ...over } = overLimit(limit, plan.budget);
  if (reached(extended(plan.budget, spent, session.config.policy), spent).length > 0) {
    return {
      ...over,
      summary: `${summary} The policy's limits allow no more. The work so far is kept; \`runner plan\` starts a new budget.`,
    };
  }
  return amend(
    session,
    admitted,
    { ...NO_SCOPE, budget: true, reason: summary },
    { span, spent, note: state.work?.note ?? '' },
  );
}

async function recoverAct(session: Session, admitted: Admission, how: Recovery): Promise<Outcome> {
  const { folder } = session;
  const { state, plan, span } = admitted;
  const asked = await askForBudget(session, admitted);
  if (asked) return asked;
  if (how === 'continue') {
    // The transcript says more than the note, but only where the last act's changes still lie.
    const resume = span.tree === admitted.now.tree ? lastTranscript(session, 'act', plan.id) : undefined;
    return actOn(session, admitted, { tree: span.tree, note: state.work?.note ?? '', resume });
  }
  if (state.work?.patch) writeAtomic(folder.discarded, patchOf(state.work));
  // The work that the approver saw is part of the plan, so a clean slate still has it.
  const approved = await locateWork(session, span.baseline, state.approved_work);
  return actOn(session, admitted, { tree: approved?.tree ?? span.baseline.tree, note: plan.work?.note });
}

export const mustPublish = ({ phase, acted }: State, { config }: Session): boolean =>
  phase === 'done' && acted?.status === 'succeeded' && config.task.publish !== 'none';

/** Takes up whichever stage did not end well: planning, act or publishing. */
export async function recoverStep(session: Session, how: Recovery): Promise<Outcome> {
  await salvage(session, await storedState(session));
  const state = await readState(session);
  if (state.setback && !state.lease) {
    return makePlan(session, { resume: how === 'continue' ? lastTranscript(session, 'plan') : undefined });
  }
  if (mustPublish(state, session)) return (await import('./publish.ts')).publishStep(session);
  if (state.phase === 'proposed')
    return invalid(`There is nothing to ${how}: the current plan has not been started. Use \`runner act\`.`);
  const admitted = await admit(session, state, ['stopped']);
  return isOutcome(admitted) ? admitted : recoverAct(session, admitted, how);
}
