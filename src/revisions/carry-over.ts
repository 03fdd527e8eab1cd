import { currentPlan, mustPublish, type SavedPatch, type State } from '../approval/state.ts';
import { type ChangeSet, locatePatch, patchOf, patchStatus } from '../changes/saved-patch.ts';
import type { Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { Emit } from '../events/event.ts';
import type { Snapshot, Trees } from '../git/trees.ts';
import { writeAtomic } from '../os/files.ts';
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
  /** The text of saved work that no longer applies. */
  outdated?: string;
}

/** Whether there is work that no finished act has delivered. It can make a precheck say that there is nothing to do. */
export const holdsWork = (state: State): boolean =>
  Boolean(state.work?.patch) && (['proposed', 'rejected', 'stopped'].includes(state.phase) || mustPublish(state));

/** A rehearsed diff is not in the working tree, so it cannot be what makes a precheck say that. */
export const hidesWork = (state: State): boolean => holdsWork(state) && !currentPlan(state)?.rehearsal;

/** Keep the patch after a cancellation, a limit or a provider error, but not after a failure at the task. */
export const isWorthKeeping = (end?: Outcome): boolean =>
  end?.status === 'cancelled' || end?.reason === 'limit' || end?.reason === 'model';

function isWorthRestoring(state: State, now: Snapshot): boolean {
  const { phase, acted, feedback } = state;
  const plan = currentPlan(state);
  if (!plan?.rehearsal) return phase !== 'stopped' || isWorthKeeping(acted);
  // Whoever plans again over a diff that could still be approved wants another try.
  return (
    phase !== 'proposed' || feedback.length > 0 || plan.amendment !== undefined || plan.basis.commit !== now.commit
  );
}

const shown = (work: SavedPatch): string => patchOf(work).subarray(0, MAX_PATCH_SHOWN).toString();

type CarriedWork = Partial<Pick<CarryOver, 'changes' | 'work' | 'outdated'>>;

/** The saved work against the working tree, or its text if it no longer applies. */
export async function restoreWork(trees: Trees, emit: Emit, now: Snapshot, work: SavedPatch): Promise<CarriedWork> {
  const changes = await locatePatch(trees, now, work);
  if (changes) return { changes, work: { note: work.note, patch: shown(work) } };
  emit({ type: 'warning', message: 'The saved work no longer applies to these files, so the plan starts afresh.' });
  return { outdated: shown(work) };
}

/** For `retry`, which starts again without the work. */
export function discardWork({ folder, emit }: RunContext, work?: SavedPatch): void {
  if (!work?.patch) return;
  writeAtomic(folder.discarded, patchOf(work));
  const message = `Starting again. The last try's changes to ${someOf(work.files)} are now only in ${folder.discarded}.`;
  emit({ type: 'warning', message });
}

async function carriedWork(trees: Trees, emit: Emit, state: State, now: Snapshot): Promise<CarriedWork> {
  if (!state.work || !holdsWork(state)) return {};
  const restored = await restoreWork(trees, emit, now, state.work);
  if (!restored.changes) return restored;
  // Uncommitted work is always carried: left out, it would help the checks pass and be missing from the patch.
  const status = await patchStatus(trees, now, restored.changes, state.work);
  return status === 'uncommitted' || (status === 'absent' && isWorthRestoring(state, now)) ? restored : {};
}

export async function carryOver(trees: Trees, emit: Emit, state: State, now: Snapshot): Promise<CarryOver> {
  const { phase, feedback } = state;
  const carried = await carriedWork(trees, emit, state, now);
  const redoes = carried.outdated !== undefined && currentPlan(state)?.rehearsal !== undefined;
  const revises = carried.work || redoes || phase === 'rejected' || (phase === 'proposed' && feedback.length > 0);
  return {
    previous: revises ? currentPlan(state) : undefined,
    feedback: revises ? feedback.flatMap(({ text }) => text || []) : [],
    changes: { baseline: now, tree: now.tree },
    ...carried,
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
