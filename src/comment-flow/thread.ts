import { fileGrant, readApprovalFile } from '../approval/file.ts';
import type { Grant } from '../approval/state.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { commentGrant, environmentGrant } from '../forge/github/approvals.ts';
import { contextOf } from '../forge/github/context.ts';
import { foreseen } from '../forge/github/remedies.ts';
import type { ForgeThread } from '../forge/github/thread.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ThreadEvent } from './event.ts';

/** A file counts only where every layer names signers, or one layer could undo another's list of approvers. */
async function signedGrant({ config, folder, env }: RunContext, plan: Plan): Promise<Grant | undefined> {
  if (config.policy.some((layer) => layer.approvals.signers === undefined)) return undefined;
  const file = await readApprovalFile(folder.approvalFile);
  const grant = file?.plan_id === plan.id && (await fileGrant(plan.id, file.approvals, config.policy, env));
  return grant && !isOutcome(grant) ? grant : undefined;
}

export function threadOf(
  context: RunContext,
  { options, trigger, forge, own, issue, comments }: ThreadEvent,
): ForgeThread {
  const { policy } = context.config;
  const asked = comments.find(({ id }) => id === trigger.comment?.id);

  async function grant(plan: Plan): Promise<Grant | Outcome> {
    const askers = [...plan.requested_by, ...(issue?.pull ? [issue.author.login] : [])];
    if (options.approvedPlan === plan.id)
      return environmentGrant(forge, policy, Number(options.env.GITHUB_RUN_ID), askers);
    // They are read again, since an act may have taken an hour.
    const now = issue ? await forge.comments(issue.number) : [];
    const voted = await commentGrant(forge, policy, now, plan, askers);
    return (isOutcome(voted) && voted.reason !== 'rejected' && (await signedGrant(context, plan))) || voted;
  }

  return {
    forge,
    issue,
    own,
    readOnly: options.readOnly ?? false,
    pinned: issue?.pull !== undefined,
    publish: issue?.pull && (issue.pull.fork ? 'none' : 'push'),
    requester: trigger.sender?.login,
    context: async () => (issue ? contextOf({ ...issue, ...trigger.seen }, comments, asked) : ''),
    risks: (plan) => foreseen(plan, issue?.pull),
    grant,
  };
}
