import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import { type ChangeSet, locatePatch, patchOf, patchStatus } from '../changes/saved-patch.ts';
import type { Emit } from '../events/event.ts';
import type { Snapshot, Trees } from '../git/trees.ts';
import type { Plan, PlanRequest } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

const MAX_PATCH_SHOWN = 20_000;

/** What a new plan takes over from the one before it. */
export interface CarryOver {
  previous?: Plan;
  feedback: string[];
  changes: ChangeSet;
  /** Present when there is saved work, which is then what `changes` holds. */
  work?: { note: string; patch: string };
}

/** Whether there is work that no finished act has delivered. It can make a precheck say that there is nothing to do. */
export const holdsWork = (state: State): boolean =>
  Boolean(state.work?.patch) && (['proposed', 'rejected', 'stopped'].includes(state.phase) || mustPublish(state));

/** Keep the patch after a cancellation, a limit or a provider error, but not after a failure at the task. */
const isWorthRestoring = ({ phase, acted }: State): boolean =>
  phase !== 'stopped' || acted?.status === 'cancelled' || acted?.reason === 'limit' || acted?.reason === 'model';

async function carriedChanges(trees: Trees, emit: Emit, state: State, now: Snapshot): Promise<ChangeSet | undefined> {
  if (!state.work || !holdsWork(state)) return undefined;
  const changes = await locatePatch(trees, now, state.work);
  if (!changes) {
    emit({ type: 'warning', message: 'The saved work no longer applies to these files, so the plan starts afresh.' });
    return undefined;
  }
  // Uncommitted work is always carried: left out, it would help the checks pass and be missing from the patch.
  const status = await patchStatus(trees, now, changes, state.work);
  return status === 'uncommitted' || (status === 'absent' && isWorthRestoring(state)) ? changes : undefined;
}

export async function carryOver(trees: Trees, emit: Emit, state: State, now: Snapshot): Promise<CarryOver> {
  const { phase, feedback, work } = state;
  const changes = await carriedChanges(trees, emit, state, now);
  const revises = changes !== undefined || phase === 'rejected' || (phase === 'proposed' && feedback.length > 0);
  return {
    previous: revises ? currentPlan(state) : undefined,
    feedback: revises ? feedback.flatMap(({ text }) => text || []) : [],
    changes: changes ?? { baseline: now, tree: now.tree },
    work: changes && work && { note: work.note, patch: patchOf(work).toString().slice(0, MAX_PATCH_SHOWN) },
  };
}

/** A revision, or a second try, is of the same request unless it is given another. Who asked for it stays with it. */
export function requestFor({ options, config, thread }: RunContext, state: State, earlier?: PlanRequest): PlanRequest {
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
