import { digestOf } from '../../core/digest.ts';
import type { Check } from '../../core/result.ts';
import type { Plan } from '../../plan/plan.ts';
import type { WaitingPlan } from './waiting.ts';

/** Plans that make the same change. */
export interface PlanGroup {
  /** A digest of the change, a dash, and a digest of the plans' places and ids. So no other list of plans has it. */
  id: string;
  plans: [WaitingPlan, ...WaitingPlan[]];
}

/** The lines of the plan's patch, byte for byte, but for line numbers and blob ids. */
export const patchLines = ({ work }: Plan): string[] =>
  Buffer.from(work?.patch ?? '', 'base64')
    .toString('latin1')
    .split('\n')
    .map((line) => (line.startsWith('@@') ? '@@' : line.replace(/^index \S+/, 'index')));

const results = (checks: Check[]): unknown => checks.map(({ command, exit_code }) => [command, exit_code]);

/** A digest of what approving the plan allows. Every field counts unless it is named here, so a new one splits groups. */
export function changeOf(plan: Plan): string {
  const { id, revision, revises, renderer, expires, requested_by, planner, ...offer } = plan;
  const { approve_with, approvals, short, ...content } = offer;
  const { summary, findings, steps, evidence, basis, work, rehearsal, amendment, request, inputs, ...terms } = content;
  const isDiffAlone = rehearsal && plan.commands.length + plan.hosts.length + plan.tools.length === 0;
  return digestOf({
    ...terms,
    // Files, modes, and the lines that are added and removed.
    changed: work?.patch ? patchLines(plan).filter((line) => !/^( |@@)/.test(line)) : work?.digest,
    // Where a model still has work to do, this is what it will be told.
    asked: isDiffAlone ? undefined : [basis.task, request, inputs],
    checked: rehearsal && results(rehearsal.checks),
  });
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
