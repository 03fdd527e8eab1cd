import { mustPublish, type State } from '../approval/state.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import type { Spent } from '../plan/budget.ts';
import { actOn } from './act.ts';
import { admit } from './acting/admit.ts';
import { fateOf, locateWork } from './acting/work.ts';
import { makePlan } from './plan.ts';
import { baseOf } from './planning/basis.ts';
import { holdsWork } from './planning/inheritance.ts';
import { awaitsMerge, publishStep } from './publish.ts';
import { recoverStep } from './recover.ts';
import { precheck } from './session/checks.ts';
import type { Session } from './session/session.ts';
import { readState } from './session/state.ts';
import { inWorktree } from './session/worktree.ts';

const waiting = (summary: string): Outcome => ({ status: 'waiting', summary });

const BUSY = waiting('Another run is working on this task.');

const isOutdated = ({ reason }: Outcome): boolean => reason === 'stale' || reason === 'expired';

/** A stage that was interrupted, or that the model's service never answered, has not failed at the task. */
const wasCutShort = ({ status }: Outcome, spent?: Spent): boolean => status === 'cancelled' || !spent?.input_tokens;

const stillFailing = ({ status, reason, summary }: Outcome): Outcome => ({
  status: status === 'invalid' ? status : 'failed',
  reason,
  summary: `The last run failed. Nothing is tried again until the base changes, or \`runner retry\` or \`runner continue\` is run.\n${summary}`,
});

/** Why no new plan is due in this state, if none is. */
async function holdingBack(session: Session, state: State): Promise<Outcome | undefined> {
  const { phase, acted, setback, publication, work } = state;
  const now = await session.trees.snapshot();
  const base = baseOf(session, now);
  if (setback?.planning?.base === base && !wasCutShort(setback.outcome, setback.planning.spent))
    return stillFailing(setback.outcome);
  if (phase === 'published' && (await awaitsMerge(session))) {
    return waiting(`The last result awaits merging: ${publication?.pr_url ?? publication?.branch}`);
  }
  const delivered = phase === 'published' || (phase === 'done' && acted?.status === 'succeeded' && !mustPublish(state));
  const span = delivered && (await locateWork(session, now, work));
  if (span && work && (await fateOf(session, now, span, work)) === 'lying')
    return waiting('The last result awaits a commit in the working tree.');
  if (state.base !== base) return undefined;
  if (phase === 'stopped' && acted && !wasCutShort(acted, state.spent)) return stillFailing(acted);
  const why = phase === 'closed' ? 'The last plan was closed' : delivered && 'The last result was not taken';
  return why ? { status: 'no_changes', summary: `${why}, and nothing has changed since.` } : undefined;
}

/** Acts on the plan that is approved or was cut short. Undefined when there is none, or it is out of date. */
async function actIfDue(session: Session, state: State): Promise<Outcome | undefined> {
  if (state.phase === 'stopped' && !state.setback && state.acted && wasCutShort(state.acted, state.spent)) {
    const outcome = await recoverStep(session, 'continue');
    return isOutdated(outcome) ? undefined : outcome;
  }
  if (state.phase !== 'proposed') return undefined;
  const admitted = await admit(session, state, ['proposed']);
  if (!isOutcome(admitted)) return actOn(session, admitted);
  if (isOutdated(admitted)) return undefined;
  return admitted.reason === 'missing' ? waiting(admitted.summary) : admitted;
}

async function nextStep(session: Session, state: State): Promise<Outcome> {
  const underWay = holdsWork(state) || (state.phase === 'stopped' && state.acted?.status === 'cancelled');
  const settled =
    (underWay ? undefined : await precheck(session)) ??
    (await actIfDue(session, state)) ??
    (await holdingBack(session, state));
  if (settled) return settled;
  const planned = await makePlan(session, state.setback?.outcome.status === 'cancelled' ? 'continue' : undefined);
  if (planned.status !== 'planned') return planned;
  const acted = await actIfDue(session, await readState(session));
  return acted && acted.status !== 'waiting' ? acted : planned;
}

/** One tick: whichever of plan, act and publish are due. */
export async function tick(session: Session): Promise<Outcome> {
  const state = await readState(session);
  if (state.lease) return BUSY;
  if (mustPublish(state)) {
    const outcome = await publishStep(session);
    // A result that can never be published goes into a new plan. A look-up that failed may work next time.
    if (outcome.status !== 'not_approved' || outcome.reason === 'unauthorized') return outcome;
  }
  const outcome = await nextStep(session, state);
  if (outcome.reason === 'used') return BUSY;
  return outcome.status === 'succeeded' && mustPublish(await readState(session)) ? publishStep(session) : outcome;
}

export const runStep = (session: Session): Promise<Outcome> =>
  session.config.task.publish === 'none' ? tick(session) : inWorktree(session, tick);
