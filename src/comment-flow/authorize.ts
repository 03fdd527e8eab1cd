import { failed, type Outcome, refused } from '../core/result.ts';
import { whyNot } from '../forge/permission.ts';
import { skipped } from '../forge/platform.ts';
import type { RunContext } from '../runtime/context.ts';
import { probeFor } from '../runtime/sandbox-level.ts';
import type { ThreadEvent } from './event.ts';
import { runsAgent } from './options.ts';

/** Why the runner will not work for this sender, or on this pull request. */
export const authorize = async (context: RunContext, event: ThreadEvent): Promise<Outcome | undefined> =>
  (await checkSender(context, event)) ?? checkPullRequest(context, event);

async function checkSender({ config: { policy }, emit }: RunContext, event: ThreadEvent): Promise<Outcome | undefined> {
  const { sender, byWriter, comment } = event.trigger;
  if (comment?.edited) return refused('tampered', 'That comment was edited or backdated. Write it again as a new one.');
  const writersMay = policy.every(({ approvals }) => !['maintain', 'admin'].includes(approvals.permission));
  if (!sender || (byWriter && (writersMay || sender.bot))) return undefined;
  const action = comment?.command.verb === 'approve' ? 'approve' : 'plan';
  const denied = await whyNot(event.forge, policy, sender, action);
  if (denied && action === 'approve') emit({ type: 'approval_refused', by: sender.login, reason: denied.why });
  const isAnswered = comment ? comment.command.verb !== 'hint' : byWriter;
  return denied && (isAnswered ? refused('unauthorized', denied.why) : skipped(denied.why));
}

async function checkPullRequest(context: RunContext, event: ThreadEvent): Promise<Outcome | undefined> {
  const pull = event.issue?.pull;
  if (!pull) return undefined;
  if (!pull.open) {
    const summary = 'This pull request is closed.';
    return event.trigger.comment ? refused('stale', `${summary} Reopen it first.`) : skipped(summary);
  }
  if (!pull.fork) {
    // Its base would supply the policy for a push to the default branch, and anybody who can push can make a base.
    const summary = 'This pull request is from the default branch, to which the runner never pushes. Use an issue.';
    return pull.head.isDefault ? refused('unauthorized', summary) : undefined;
  }
  if (context.config.policy.some((layer) => !layer.approvals.forks)) {
    const next = 'To allow that, set `approvals.forks: true` in the policy.';
    return refused('unauthorized', `This pull request is from a fork. ${next}`);
  }
  if (!runsAgent(event.options)) return undefined;
  const { level, problem } = await probeFor(context);
  return level === 'none' ? failed('sandbox', `A fork's code runs only in the sandbox. ${problem}`) : undefined;
}
