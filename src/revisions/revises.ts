import { currentPlan, type State } from '../approval/state.ts';
import { type ChangeSet, locatePatch } from '../changes/saved-patch.ts';
import { canonicalJson } from '../core/digest.ts';
import type { Trees } from '../git/trees.ts';
import { draftOf } from '../plan/draft.ts';
import type { Draft, Revises } from '../plan/plan.ts';
import { holdsWork } from './carry-over.ts';

/** More than this is no help in a comment. */
const MAX_PATCH_BYTES = 40_000;

export const changedFields = (before: Draft, after: Draft): string[] =>
  Object.entries(draftOf(after)).flatMap(([key, value]) =>
    canonicalJson(value) === canonicalJson(before[key as keyof Draft]) ? [] : key,
  );

/** How the next revision differs from the current plan, if it answers feedback or goes on from that plan's work. */
export async function revisesOf(
  trees: Trees,
  state: State,
  draft: Draft,
  changes: ChangeSet,
  hasWork: boolean,
): Promise<Revises | undefined> {
  const previous = currentPlan(state);
  if (!previous || ['empty', 'idle', 'closed', 'published'].includes(state.phase)) return undefined;
  const feedback = state.feedback.flatMap(({ plan_id, by, text }) =>
    plan_id === previous.id && text ? { by, text } : [],
  );
  const goesOn = hasWork && holdsWork(state) && state.approved_work?.patch;
  const earlier = goesOn && (await locatePatch(trees, changes.baseline, state.approved_work));
  if (feedback.length === 0 && !earlier) return undefined;
  const patch = earlier ? await trees.patch(earlier.tree, changes.tree) : undefined;
  const shown = patch && patch.length <= MAX_PATCH_BYTES ? patch.toString('base64') : undefined;
  return { revision: previous.revision, feedback, fields: changedFields(previous, draft), patch: shown };
}
