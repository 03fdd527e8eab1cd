import fs from 'node:fs';
import { endedBy, exitCode, failed, messageOf, type Outcome, refused } from '../core/result.ts';
import { whyNot } from '../forge/github/permission.ts';
import { asComments } from '../forge/github/reply.ts';
import { skipped } from '../forge/github/trigger.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { probeFor } from '../runtime/sandbox-level.ts';
import { atHead } from './checkout.ts';
import type { ThreadEvent } from './event.ts';
import { once, type ThreadReply } from './once.ts';
import { answer } from './reply.ts';
import { claimStep, handingOver, handoverFile, takeOver } from './split.ts';
import { type CommentCommand, objection, runCommand, withRejection } from './steps.ts';

/** Why the runner will not work for this sender, or on this pull request. */
async function authorize(
  context: RunContext,
  { trigger, forge, issue, options }: ThreadEvent,
): Promise<Outcome | undefined> {
  const { policy } = context.config;
  const { sender, vouched, comment } = trigger;
  const needsWriter = policy.every(({ approvals }) => !['maintain', 'admin'].includes(approvals.permission));
  const known = vouched && (needsWriter || sender?.bot);
  const bar =
    sender && !known && (await whyNot(forge, policy, sender, comment?.command.verb === 'approve' ? 'approve' : 'plan'));
  if (bar) return comment || vouched ? refused('unauthorized', bar.why) : skipped(bar.why);
  const pull = issue?.pull;
  if (pull && !pull.open)
    return comment
      ? refused('stale', 'This pull request is closed. Reopen it first.')
      : skipped('The pull request is closed.');
  if (pull?.head.isDefault && !pull.fork) {
    // Its base would supply the policy for a push to the default branch, and anybody who can push can make a base.
    return refused(
      'unauthorized',
      'This pull request is from the default branch, to which the runner never pushes. Use an issue.',
    );
  }
  if (!pull?.fork) return undefined;
  if (policy.some((layer) => !layer.approvals.forks)) {
    return refused(
      'unauthorized',
      'This pull request is from a fork. To allow that, set `approvals.forks: true` in the policy.',
    );
  }
  // These two modes run none of the fork's code.
  if (options.mode === 'claim' || options.mode === 'publish') return undefined;

  const { level, problem } = await probeFor(context);
  return level === 'none' ? failed('sandbox', `A fork's code runs only in the sandbox. ${problem}`) : undefined;
}

async function follow(run: Run, visit: ThreadEvent, given: CommentCommand): Promise<ThreadReply> {
  const { options, issue, forge, trigger } = visit;
  // The claim has checked the sender, and finished work must reach the store whatever has happened since.
  if (options.mode === 'publish' && fs.existsSync(handoverFile(run.context.folder.dir))) return takeOver(run, visit);
  const refusal = await authorize(run.context, visit);
  if (refusal) return refusal;
  if (options.mode === 'publish') return takeOver(run, visit);
  const state = await run.taskState.stored();
  const order = await withRejection(run.context, visit, given, state);
  const objected = objection(order, state, issue?.pull);
  if (objected) return objected;

  const inPlace = (step: () => Promise<Outcome>): Promise<Outcome> =>
    issue?.pull ? atHead(run.workspace.git, issue.pull, step) : step();
  if (options.readOnly) return handingOver(run, order, (copy) => inPlace(() => runCommand(copy, order, visit)));
  return once(run, visit, order, async () => {
    // The reaction is a courtesy, and nothing depends on it.
    if (trigger.comment) await forge.acknowledge(trigger.comment.id).catch(() => undefined);
    return inPlace(() => (options.mode === 'claim' ? claimStep(run, order) : runCommand(run, order, visit)));
  });
}

/** The step for a thread: checks who asks, does what was asked, and answers there. */
export async function respond(run: Run, visit: ThreadEvent, order: CommentCommand): Promise<Outcome> {
  const { silent, ...ended }: ThreadReply = await follow(run, visit, order).catch(endedBy(run.context.signal));
  const outcome = run.context.redactor.value(ended);
  const told = { ...outcome, summary: asComments(outcome.summary) };
  if (silent || visit.options.readOnly || outcome.status === 'skipped') return told;
  try {
    await answer(run, visit, outcome);
    return told;
  } catch (error) {
    const cause = `The thread could not be told: ${messageOf(error)}`;
    if (exitCode(told) !== 0 && told.status !== 'needs_approval')
      return { ...told, summary: `${told.summary}\n${cause}` };
    return failed(
      'publish',
      `${cause}\nNothing is lost: \`/runner retry\` posts a plan that is waiting. The step ended with: ${told.summary}`,
    );
  }
}
