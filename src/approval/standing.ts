import { fnmatch } from '../core/fnmatch.ts';
import type { Policy, Standing } from '../gate/policy.ts';
import { withinScope } from '../gate/within.ts';
import type { Limits, Plan } from '../plan/plan.ts';
import type { Grant } from './state.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;

function encloses(envelope: Standing, plan: Plan, now: number): boolean {
  const budget = Object.entries(envelope.budget) as [keyof Limits, number | undefined][];
  return (
    now < Date.parse(envelope.expires) &&
    fnmatch(envelope.task, plan.task) &&
    withinScope(plan, envelope) &&
    budget.every(([key, most]) => (plan.budget[key] ?? UNLIMITED) <= (most ?? UNLIMITED)) &&
    (plan.work?.lines ?? 0) <= (envelope.diff_lines ?? UNLIMITED)
  );
}

/** Every layer must have an envelope that holds the plan, or a repository could approve for its organisation. */
export function standingGrant(plan: Plan, policy: Policy, now: number): Grant | undefined {
  // Questions and budget increases always go to a person, or a budget could be raised without end.
  if (plan.question || plan.amendment?.budget) return undefined;
  const envelopes = policy.flatMap((layer) => layer.approvals.standing.find((one) => encloses(one, plan, now)) ?? []);
  if (envelopes.length < policy.length) return undefined;
  const sizes = envelopes.flatMap((envelope) => envelope.diff_lines ?? []);
  return {
    by: [],
    via: 'standing',
    rule: [...new Set(envelopes.map((envelope) => envelope.name))].join(', '),
    notes: [],
    trust: [],
    diff_lines: sizes.length > 0 ? Math.min(...sizes) : undefined,
  };
}
