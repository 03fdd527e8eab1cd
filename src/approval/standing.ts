import { fnmatch } from '../core/fnmatch.ts';
import type { Approved } from '../gate/call.ts';
import { coversPath } from '../gate/globs.ts';
import type { Policy, Standing } from '../gate/policy.ts';
import { withinScope } from '../gate/within.ts';
import { mayPublish } from '../plan/allows.ts';
import { scopeOf } from '../plan/draft.ts';
import type { Limits, Plan } from '../plan/plan.ts';
import { currentPlan, type Grant, type State } from './state.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;

function encloses(envelope: Standing, plan: Plan, policy: Policy): boolean {
  const budget = Object.entries(envelope.budget) as [keyof Limits, number | undefined][];
  const { files = [], lines = 0 } = plan.work ?? {};
  return (
    fnmatch(envelope.task, plan.task) &&
    withinScope(plan, envelope, policy) &&
    budget.every(([key, most]) => (plan.budget[key] ?? UNLIMITED) <= (most ?? UNLIMITED)) &&
    files.every((file) => coversPath(envelope.paths, file)) &&
    // What the model sends out by itself would leave before its size is known.
    (envelope.diff_lines === undefined || (lines <= envelope.diff_lines && !mayPublish(plan)))
  );
}

/** Whether a person has turned a plan down since the last act. The answer to a question is sent in the same way. */
const wasRejected = ({ feedback, revisions }: State): boolean =>
  feedback.some(({ plan_id }) => !revisions.find(({ id }) => id === plan_id)?.question);

/**
 * The standing approval of the current plan. Every layer must have an envelope that holds it, or a repository could
 * approve for its organisation.
 */
export function standingGrant(state: State, policy: Policy, now: number): Grant | undefined {
  const plan = currentPlan(state);
  // Questions and budget increases always go to a person, or a budget could be raised without end.
  if (!plan || plan.question || plan.amendment?.budget || wasRejected(state)) return undefined;
  const holds = (envelope: Standing): boolean => now < Date.parse(envelope.expires) && encloses(envelope, plan, policy);
  const envelopes = policy.flatMap((layer) => layer.approvals.standing.find(holds) ?? []);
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

/** What the gate allows under a grant. The envelopes of a standing one also bind what the policy or a flag allows. */
export function approvedScope(plan: Plan, grant: Grant | undefined, policy: Policy): Approved {
  const scope = scopeOf(plan);
  const granted = (envelope: Standing): boolean =>
    `, ${grant?.rule}, `.includes(`, ${envelope.name}, `) && encloses(envelope, plan, policy);
  const ceiling =
    grant?.via === 'standing' ? policy.map(({ approvals }) => approvals.standing.find(granted) ?? scope) : [];
  return { ...scope, trust: grant?.trust ?? [], ceiling, met: new Set() };
}
