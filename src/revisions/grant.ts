import { fileGrant, readApprovalFile } from '../approval/file.ts';
import { standingGrant } from '../approval/standing.ts';
import type { Grant, State } from '../approval/state.ts';
import { isOutcome, type Outcome, refused } from '../core/result.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

/** The plan's approval. What a person has said comes before a standing approval: a rejection, a note, a trust. */
export async function grantOf(context: RunContext, state: State, plan: Plan): Promise<Grant | Outcome> {
  const given = await personsGrant(context, state, plan);
  if (!isOutcome(given) || given.reason === 'rejected') return given;
  return standingGrant(state, context.config.policy, context.now()) ?? given;
}

/** Checked at its source: the thread, or the file and its signatures. */
async function personsGrant(context: RunContext, state: State, plan: Plan): Promise<Grant | Outcome> {
  const { config, thread, folder } = context;
  if (thread) return thread.grant(plan);

  const file = await readApprovalFile(folder.approvalFile);
  const approvals = [...state.approvals, ...(file?.plan_id === plan.id ? file.approvals : [])];
  if (approvals.length > 0) return fileGrant(plan.id, approvals, config.policy, context.env);
  const other = file && file.plan_id !== plan.id ? ` ${folder.approvalFile} is for another plan, ${file.plan_id}.` : '';
  const next =
    plan.question && !plan.amendment
      ? 'Answer its question with `runner reject --feedback`.'
      : `Approve it with: ${plan.approve_with} ${plan.id}`;
  return refused('missing', `Revision ${plan.revision} has no approval.${other} ${next}`);
}
