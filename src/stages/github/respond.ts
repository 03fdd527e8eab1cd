import { endedBy, exitCode, failed, isOutcome, messageOf, type Outcome, refused } from '../../events/result.ts';
import { tallyOf } from '../../events/tally.ts';
import { whyNot } from '../../github/permission.ts';
import { asComments } from '../../github/reply.ts';
import { skipped } from '../../github/trigger.ts';
import { probeSandbox } from '../../sandbox/probe.ts';
import type { Session } from '../session/session.ts';
import { readState, update } from '../session/state.ts';
import { sandboxSetting } from '../session/workbench.ts';
import { atHead } from './checkout.ts';
import { answer } from './reply.ts';
import { claimStep, handingOver, takeOver } from './split.ts';
import { type Order, obey, objection, withRejection } from './steps.ts';
import type { Visit } from './visit.ts';

const KEPT_EVENTS = 200;

/** Why the runner will not work for this sender, or on this pull request. */
async function barred(
  { config: { policy }, env }: Session,
  { trigger, forge, issue, options }: Visit,
): Promise<Outcome | undefined> {
  const { sender, vouched, comment } = trigger;
  const why =
    sender &&
    !vouched &&
    (await whyNot(forge, policy, sender, comment?.command.verb === 'approve' ? 'approve' : 'plan'));
  if (why) return comment ? refused('unauthorized', why) : skipped(why);
  const pull = issue?.pull;
  if (pull && !pull.open)
    return comment
      ? refused('stale', 'This pull request is closed. Reopen it first.')
      : skipped('The pull request is closed.');
  if (!pull?.fork) return undefined;
  if (policy.some((layer) => !layer.approvals.forks)) {
    return refused(
      'unauthorized',
      'This pull request is from a fork. To allow that, set `approvals.forks: true` in the policy.',
    );
  }
  // These two modes run none of the fork's code.
  if (options.mode === 'claim' || options.mode === 'publish') return undefined;

  const { level, problem = 'The policy turns it off.' } = await probeSandbox(sandboxSetting(policy), env);
  return level === 'none' ? failed('sandbox', `A fork's code runs only in the sandbox. ${problem}`) : undefined;
}

/**
 * Follows an event once, however often it is delivered or its job is run again, unless it failed and cost nothing.
 * An approval needs no such record, since the claim uses it up.
 */
async function once(
  session: Session,
  { trigger, options }: Visit,
  { verb }: Order,
  step: () => Promise<Outcome>,
): Promise<Outcome> {
  const id = trigger.comment?.id ?? (trigger.step === 'plan' && Number(options.env.GITHUB_RUN_ID));
  if (!id || verb === 'approve') return step();
  const record = (change: (handled: number[]) => number[] | Outcome): ReturnType<typeof update> =>
    update(session, async (state) => {
      const handled = change(state.thread?.handled ?? []);
      return isOutcome(handled) ? handled : { ...state, thread: { ...state.thread, handled } };
    });

  const noted = await record((handled) =>
    handled.includes(id) ? skipped('This event has been dealt with.') : [...handled, id].slice(-KEPT_EVENTS),
  );
  if (isOutcome(noted)) return noted;
  const outcome = await step().catch(endedBy(session.signal));
  const free = tallyOf(session.events).usage.requests === 0 && outcome.reason !== 'used';
  if (exitCode(outcome) !== 0 && free) await record((handled) => handled.filter((one) => one !== id));
  return outcome;
}

async function follow(session: Session, visit: Visit, given: Order): Promise<Outcome> {
  const { options, issue, forge, trigger } = visit;
  const refusal = await barred(session, visit);
  if (refusal) return refusal;
  if (options.mode === 'publish') return takeOver(session);
  const state = await readState(session);
  const order = await withRejection(session, visit, given, state);
  const objected = objection(order, state, issue?.pull);
  if (objected) return objected;

  const inPlace = (step: () => Promise<Outcome>): Promise<Outcome> =>
    issue?.pull ? atHead(session.git, issue.pull, step) : step();
  if (options.readOnly) return handingOver(session, order, (copy) => inPlace(() => obey(copy, order, options)));
  return once(session, visit, order, async () => {
    // The reaction is a courtesy, and nothing depends on it.
    if (trigger.comment) await forge.acknowledge(trigger.comment.id).catch(() => undefined);
    return inPlace(() => (options.mode === 'claim' ? claimStep(session, order) : obey(session, order, options)));
  });
}

/** The step for a thread: checks who asks, does what was asked, and answers there. */
export async function respond(session: Session, visit: Visit, order: Order): Promise<Outcome> {
  const ended = await follow(session, visit, order).catch(endedBy(session.signal));
  const outcome = session.redactor.value(ended);
  const told = { ...outcome, summary: asComments(outcome.summary) };
  if (visit.options.readOnly || outcome.status === 'skipped') return told;
  try {
    await answer(session, visit, outcome);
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
