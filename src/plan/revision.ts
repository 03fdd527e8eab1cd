import { structuredPatch } from 'diff';
import { stringify } from 'yaml';
import { draftOf } from './draft.ts';
import type { Plan } from './plan.ts';
import { renderPlan } from './render.ts';

/** The fields that a person may edit, as YAML. */
export const draftText = (plan: Plan): string => stringify(draftOf(plan), { lineWidth: 0 });

/** What a reviewer of `before` has not yet read in `after`, as the lines of a diff. */
export function revisionDiff(before: Plan, after: Plan): string {
  // Every revision has another number, id and expiry, so those say nothing.
  const text = (plan: Plan): string =>
    renderPlan({
      ...plan,
      id: after.id,
      revision: after.revision,
      expires: after.expires,
      work: after.work,
      revises: undefined,
      planner: undefined,
    });
  const { hunks } = structuredPatch('', '', text(before), text(after), '', '', { context: 2 });
  return hunks.map((hunk) => hunk.lines.filter((line) => line.length > 1).join('\n')).join('\n…\n');
}
