import { createBudgetTracker } from '../agent/budget.ts';
import type { PlanningRecord } from '../approval/state.ts';
import { endedBy, exitCode, type Outcome } from '../core/result.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { recoverKilledAct } from './acting/attempt.ts';
import { baseOf } from './planning/basis.ts';
import { explore } from './planning/explore.ts';
import { askedOf, holdsWork, inherit } from './planning/inheritance.ts';
import { precheck } from './session/checks.ts';
import { newLease } from './session/lease.ts';
import { lastTranscript } from './session/run-folder.ts';
import type { Session } from './session/session.ts';
import { advance, storedState } from './session/state.ts';
import { warmUp, withWorkbench } from './session/workbench.ts';

export type Recovery = 'retry' | 'continue';

/** Plans, without the precheck. With `how`, it takes up the planning that failed, under the same budget. */
export async function makePlan(session: Session, how?: Recovery): Promise<Outcome> {
  const { config, folder, redactor } = session;
  warmUp(session, 'plan');
  await recoverKilledAct(session);
  const [state, now] = await Promise.all([storedState(session), session.trees.snapshot()]);
  const inheritance = await inherit(session, state, now);
  const failed = how && state.setback?.planning;
  const asked = askedOf(session, state, failed || inheritance.previous);
  const base = baseOf(session, now);
  // What was read on another base is out of date, so then neither the transcript nor its cost counts.
  const same = failed?.base === base ? failed : undefined;
  const planning: PlanningRecord = redactor.value({ ...asked, base, spent: same?.spent ?? NOTHING_SPENT });
  const meter = createBudgetTracker(limitsFor('plan', config.task.limits, config.policy), planning.spent);
  const resume = same && how === 'continue' ? lastTranscript(folder, 'plan') : undefined;

  const leased = await advance(session, { type: 'explore', lease: { ...newLease(session, 'plan'), planning } });
  const exploration = { ...inheritance, state: leased, asked, meter, resume };
  const outcome = await withWorkbench(session, { mode: 'plan' }, (bench) => explore(session, bench, exploration)).catch(
    endedBy(session.signal),
  );
  if (exitCode(outcome) === 0 || outcome.status === 'needs_approval' || outcome.reason === 'used') return outcome;
  const setback = { outcome: redactor.value(outcome), planning: { ...planning, spent: meter.spent() } };
  await advance(session, { type: 'set_back', setback });
  return outcome;
}

export async function planStep(session: Session): Promise<Outcome> {
  const due = session.config.task.when === undefined || holdsWork(await storedState(session));
  return (due ? undefined : await precheck(session)) ?? makePlan(session);
}
