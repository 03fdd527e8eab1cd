import type { ApprovalRequest, StopReason } from '../agent/stop-reason.ts';
import type { SavedPatch } from '../approval/state.ts';
import type { Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { extended, type Spent } from '../plan/budget.ts';
import { literalGlob, NO_SCOPE, union, without } from '../plan/draft.ts';
import type { Run } from '../runtime/run.ts';
import type { ApprovedPlan } from './admit.ts';
import type { Proposal } from './compose.ts';
import { propose } from './propose.ts';

export type AmendmentRequest = ApprovalRequest & { question?: string };

/** What a person must decide before the work can stand, if anything. `outside` are the files that the plan lacks. */
export function amendmentFor(
  stop: StopReason,
  { outside, work, differsFromApproved }: { outside: string[]; work: SavedPatch; differsFromApproved: boolean },
  { grant, plan }: ApprovedPlan,
): AmendmentRequest | undefined {
  const files = { ...NO_SCOPE, paths: outside.map(literalGlob), budget: false };
  if (stop.kind === 'paused') return { ...stop.request, ...union(stop.request, files) };
  if (stop.kind === 'asked') return { ...files, reason: 'The model has a question.', question: stop.question };
  if (outside.length > 0) return { ...files, reason: `Approved commands wrote outside the plan: ${someOf(outside)}.` };
  if (plan.rehearsal && differsFromApproved) {
    return { ...files, reason: 'Files were changed after the approved diff had been applied.' };
  }
  if (work.lines <= (grant.diff_lines ?? work.lines)) return undefined;
  const reason = `The patch has ${work.lines} lines, and the standing approval ${grant.rule} allows ${grant.diff_lines}.`;
  return { ...files, reason };
}

/** Proposes the approved plan again with one addition, and the work so far. */
export function amend(
  run: Run,
  { state, plan }: ApprovedPlan,
  { question, ...request }: AmendmentRequest,
  { changes, spent, note }: Pick<Proposal, 'changes' | 'note'> & { spent: Spent },
): Promise<Outcome> {
  const budget = request.budget ? extended(plan.budget, spent, run.context.config.policy) : plan.budget;
  const amendment = { ...request, ...without(request, plan), of: plan.id };
  const { read } = plan.basis;
  return propose(run, state, {
    ...plan,
    ...union(plan, request),
    // The checks of the rehearsal ran on another diff.
    rehearsal: plan.rehearsal && { checks: [] },
    proof: undefined,
    budget,
    amendment,
    question,
    read,
    changes,
    note,
    spent,
  });
}
