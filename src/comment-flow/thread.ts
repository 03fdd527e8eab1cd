import { fileGrant, readApprovalFile } from '../approval/file.ts';
import type { Grant } from '../approval/state.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { commentGrant, environmentGrant, type OnRefused } from '../forge/approvals.ts';
import type { Thread } from '../forge/thread.ts';
import type { Git } from '../git/git.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { openTaskState } from '../runtime/task-state.ts';
import { openWorkspace } from '../runtime/workspace.ts';
import { briefingOf } from './briefing.ts';
import { isRecovery } from './commands.ts';
import type { ThreadEvent } from './event.ts';

const FROM_FORK = "This pull request is from a fork, so the result will be a patch in the run's artifact.";

/** A file counts only where every layer names signers, or one layer could undo another's list of approvers. */
async function signedGrant({ config, folder, env }: RunContext, plan: Plan): Promise<Grant | undefined> {
  if (config.policy.some((layer) => layer.approvals.signers === undefined)) return undefined;
  const file = await readApprovalFile(folder.approvalFile);
  const grant = file?.plan_id === plan.id && (await fileGrant(plan.id, file.approvals, config.policy, env));
  return grant && !isOutcome(grant) ? grant : undefined;
}

function threadOf(context: RunContext, git: Git, event: ThreadEvent): Thread {
  const { options, trigger, forge, own, issue } = event;
  const command = trigger.comment?.command;
  const { policy } = context.config;

  async function grant(plan: Plan): Promise<Grant | Outcome> {
    const askers = [...plan.requested_by, ...(issue?.pull ? [issue.author.login] : [])];
    const onRefused: OnRefused = (by, reason) => {
      if (!context.events.some((event) => event.type === 'approval_refused' && event.by === by))
        context.emit({ type: 'approval_refused', plan_id: plan.id, by, reason });
    };
    if (options.approvedPlan === plan.id)
      return environmentGrant(forge, policy, options.platform.ci?.id, askers, onRefused);
    // They are read again, since an act may have taken an hour.
    const now = issue ? await forge.comments(issue) : [];
    const voted = await commentGrant(forge, policy, now, plan, askers, onRefused);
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
    hint: command && isRecovery(command) ? command.text : undefined,
    context: (canRead = () => true) => briefingOf(context, git, event, canRead),
    risks: ({ paths, publish }) => (publish === 'none' ? [] : issue?.pull?.fork ? [FROM_FORK] : forge.pushRisks(paths)),
    grant,
  };
}

/** The run with the thread's state and approvals. The agent works at `root`, which on a pull request is not the owner's checkout. */
export async function runOnThread(owner: Run, root: string, event: ThreadEvent): Promise<Run> {
  const context = {
    ...owner.context,
    options: event.options,
    thread: threadOf(owner.context, owner.workspace.git, event),
  };
  return { context, workspace: await openWorkspace(context, root), taskState: openTaskState(context, event.store) };
}
