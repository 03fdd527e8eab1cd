import { currentPlan, mustPublish, type State } from '../../approval/state.ts';
import type { Snapshot } from '../../git/trees.ts';
import type { Plan, PlanRequest } from '../../plan/plan.ts';
import { type ChangeSet, fateOf, locateWork, patchOf } from '../acting/work.ts';
import type { Session } from '../session/session.ts';

const MAX_PATCH_SHOWN = 20_000;

/** What a new plan takes over from the one before it. */
export interface CarryOver {
  previous?: Plan;
  feedback: string[];
  span: ChangeSet;
  /** Present when there is saved work, which is then the span's changes. */
  work?: { note: string; patch: string };
}

/** Whether there is work that no finished act has delivered. It can make a precheck say that there is nothing to do. */
export const holdsWork = (state: State): boolean =>
  Boolean(state.work?.patch) && (['proposed', 'rejected', 'stopped'].includes(state.phase) || mustPublish(state));

/** An act that ran out of time, budget or luck left work worth having. One that failed at the task did not. */
const isWorthRestoring = ({ phase, acted }: State): boolean =>
  phase !== 'stopped' || acted?.status === 'cancelled' || acted?.reason === 'limit' || acted?.reason === 'model';

async function carriedSpan(session: Session, state: State, now: Snapshot): Promise<ChangeSet | undefined> {
  if (!state.work || !holdsWork(state)) return undefined;
  const span = await locateWork(session, now, state.work);
  if (!span) {
    session.emit({
      type: 'warning',
      message: 'The saved work no longer applies to these files, so the plan starts afresh.',
    });
    return undefined;
  }
  // Work that lies in the tree is always carried: left out, it would help the checks pass and be missing from the patch.
  const fate = await fateOf(session, now, span, state.work);
  return fate === 'lying' || (fate === 'absent' && isWorthRestoring(state)) ? span : undefined;
}

export async function inherit(session: Session, state: State, now: Snapshot): Promise<CarryOver> {
  const span = await carriedSpan(session, state, now);
  const revises =
    span !== undefined || state.phase === 'rejected' || (state.phase === 'proposed' && state.feedback.length > 0);
  return {
    previous: revises ? currentPlan(state) : undefined,
    feedback: revises ? state.feedback.flatMap(({ text }) => text || []) : [],
    span: span ?? { baseline: now, tree: now.tree },
    work: span &&
      state.work && { note: state.work.note, patch: patchOf(state.work).toString().slice(0, MAX_PATCH_SHOWN) },
  };
}

/** A revision, or a second try, is of the same request unless it is given another. Who asked for it stays with it. */
export function askedOf({ options, config, thread }: Session, state: State, earlier?: PlanRequest): PlanRequest {
  const kept = Object.entries(earlier?.inputs ?? {}).filter(([name]) => name in config.inputs);
  const request = options.request || (earlier?.request ?? '');
  const same = [currentPlan(state), state.setback?.planning].filter((one) => request && one?.request === request);
  const askers = [earlier, ...same].flatMap((one) => one?.requested_by ?? []);
  const asksNow = earlier?.request === request ? [] : (thread?.requester ?? []);
  return {
    inputs: { ...config.inputs, ...Object.fromEntries(kept), ...options.inputs },
    request,
    requested_by: [...new Set(askers.concat(asksNow))],
  };
}
