import { digestOf } from '../../core/digest.ts';
import type { Plan } from '../../plan/plan.ts';
import type { WaitingPlan } from './waiting.ts';

/** Plans that make the same change. */
export interface PlanGroup {
  /** A digest of the change, a dash, and a digest of the plans' places and ids. So no other list of plans has it. */
  id: string;
  plans: [WaitingPlan, ...WaitingPlan[]];
}

export const diffOf = (plan: Plan): string | undefined => (plan as { diff?: string }).diff;

/** The diff's lines without line numbers and blob ids. Only `\n` ends a line, whatever a pattern takes for an end. */
export const withoutPlaces = (diff: string): string[] =>
  diff.split('\n').map((line) => (line.startsWith('@@') ? '@@' : line.replace(/^index \S+/, 'index')));

/** Its files, their modes, and the lines that it adds and removes. */
const changedLines = (diff: string): string[] => withoutPlaces(diff).filter((line) => !/^( |@@)/.test(line));

/**
 * A digest of what approving the plan allows. Every field counts but those named here, so that a new one splits groups.
 * Without a diff, the task and the request are all that say what will be written.
 */
export function changeOf(plan: Plan): string {
  const { id, revision, renderer, approve_with, expires, requested_by, ...content } = plan;
  const { summary, findings, steps, evidence, basis, work, amendment, request, inputs, ...terms } = content;
  const diff = diffOf(plan);
  const change = diff ? { diff: changedLines(diff) } : { basis: basis.task, request, inputs, work: work?.digest };
  const results = evidence.map(({ command, exit_code }) => [command, exit_code]);
  return digestOf({ ...terms, ...change, results, pinned: basis.pinned, amends: amendment !== undefined });
}

/** The largest group comes first. */
export function groupsOf(waiting: WaitingPlan[]): PlanGroup[] {
  const byChange = new Map<string, PlanGroup['plans']>();
  for (const one of waiting) {
    const change = changeOf(one.plan);
    if (!byChange.get(change)?.push(one)) byChange.set(change, [one]);
  }
  return [...byChange]
    .map(([change, plans]) => {
      const listed = digestOf(plans.map(({ url, plan }) => `${url} ${plan.id}`).sort());
      return { id: `${change.slice(0, 6)}-${listed.slice(0, 26)}`, plans };
    })
    .sort((a, b) => b.plans.length - a.plans.length);
}
