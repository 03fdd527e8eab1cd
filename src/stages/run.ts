import type { State } from '../approval/state.ts';
import { isOutcome, type Outcome } from '../events/result.ts';
import { actOn } from './act.ts';
import { admit } from './acting/admit.ts';
import { locateWork } from './acting/work.ts';
import { makePlan } from './plan.ts';
import { baseOf } from './planning/basis.ts';
import { awaitsMerge, publishStep } from './publish.ts';
import { fetchBase } from './publishing/remote.ts';
import { mustPublish, recoverStep } from './recover.ts';
import { precheck } from './session/checks.ts';
import type { Session } from './session/session.ts';
import { readState } from './session/state.ts';
import { inWorktree } from './session/worktree.ts';

const waiting = (summary: string): Outcome => ({ status: 'waiting', summary });

const isOutdated = ({ reason }: Outcome): boolean => reason === 'stale' || reason === 'expired';

const UNTIL = 'Nothing is tried again until the base changes, or `runner retry` or `runner continue` is run.';

const stillFailing = (outcome: Outcome): Outcome => ({
  status: outcome.status === 'invalid' ? 'invalid' : 'failed',
  reason: outcome.reason,
  summary: `The last run failed. ${UNTIL}\n${outcome.summary}`,
});

/** Whether the last act's changes are still uncommitted in this working tree. */
async function liesUncommitted(session: Session, { work }: State): Promise<boolean> {
  const now = await session.trees.snapshot();
  if (!work?.patch || (await locateWork(session, now, work))?.tree !== now.tree) return false;
  return (
    !now.commit ||
    (await session.trees.changes(now.commit, now.tree)).some((change) => work.files.includes(change.path))
  );
}

/** Why no new plan is due in this state, if none is. */
async function holdingBack(session: Session, state: State): Promise<Outcome | undefined> {
  const { phase, acted, setback, publication } = state;
  const base = baseOf(session, await session.trees.snapshot());
  if (setback?.base === base) return stillFailing(setback.outcome);
  const delivered = phase === 'published' || (phase === 'done' && acted?.status === 'succeeded');
  if (phase === 'published' && (await awaitsMerge(session))) {
    return waiting(`The last result awaits merging: ${publication?.pr_url ?? publication?.branch}`);
  }
  if (delivered && (await liesUncommitted(session, state)))
    return waiting('The last result awaits a commit in the working tree.');
  if (state.base !== base) return undefined;
  if (phase === 'stopped' && acted && acted.status !== 'cancelled') return stillFailing(acted);
  const why = phase === 'closed' ? 'The last plan was closed' : delivered && 'The last result was not taken';
  return why ? { status: 'no_changes', summary: `${why}, and nothing has changed since.` } : undefined;
}

/** Acts on the proposed plan. Undefined when it is out of date. */
async function actIfApproved(session: Session, state: State): Promise<Outcome | undefined> {
  const admitted = await admit(session, state, ['proposed']);
  if (!isOutcome(admitted)) return actOn(session, admitted);
  if (isOutdated(admitted)) return undefined;
  return admitted.reason === 'missing' ? waiting(admitted.summary) : admitted;
}

async function nextStep(session: Session, state: State): Promise<Outcome> {
  // Half-done work can make the precheck say that there is nothing to do.
  const underWay = state.phase === 'stopped' || (state.phase === 'proposed' && state.work !== undefined);
  const early = underWay ? undefined : await precheck(session);
  if (early) return early;

  if (state.phase === 'proposed') {
    const outcome = await actIfApproved(session, state);
    if (outcome) return outcome;
  }
  // An act that was interrupted, or that the model's service never answered, has not failed at the task.
  const { acted, spent } = state;
  if (state.phase === 'stopped' && !state.setback && (acted?.status === 'cancelled' || spent.input_tokens === 0)) {
    const outcome = await recoverStep(session, 'continue');
    if (!isOutdated(outcome)) return outcome;
  }

  const held = (await holdingBack(session, state)) ?? (underWay ? await precheck(session) : undefined);
  if (held) return held;
  const planned = await makePlan(session);
  if (planned.status !== 'planned') return planned;
  const acting = await actIfApproved(session, await readState(session));
  return acting && acting.status !== 'waiting' ? acting : planned;
}

/** One tick: whichever of plan, act and publish are due. */
export async function tick(session: Session): Promise<Outcome> {
  const state = await readState(session);
  if (state.lease) return waiting('Another run is working on this task.');
  if (mustPublish(state, session)) {
    const outcome = await publishStep(session);
    if (!isOutdated(outcome)) return outcome;
  }
  const outcome = await nextStep(session, state);
  if (outcome.reason === 'used') return waiting('Another run is working on this task.');
  return outcome.status === 'succeeded' && session.config.task.publish !== 'none' ? publishStep(session) : outcome;
}

export async function runStep(session: Session): Promise<Outcome> {
  if (session.config.task.publish === 'none') return tick(session);
  return inWorktree(session, (await fetchBase(session)).commit, tick);
}
