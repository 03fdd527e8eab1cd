import { planIn } from '../approval/machine.ts';
import { standingGrant } from '../approval/standing.ts';
import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { rejectionIn } from '../forge/github/approvals.ts';
import { splitWord } from '../forge/github/command.ts';
import type { PullRequest } from '../forge/github/forge.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { act } from '../stages/act.ts';
import { plan } from '../stages/plan.ts';
import { publish } from '../stages/publish.ts';
import { recover } from '../stages/recover.ts';
import { reject } from '../stages/reject.ts';
import { tick } from '../stages/run.ts';
import type { ThreadEvent } from './event.ts';

/** What a comment, or an event without one, tells the runner to do. */
export interface CommentCommand {
  verb: 'plan' | 'approve' | 'reject' | 'retry' | 'continue' | 'help' | 'act' | 'due';
  text: string;
  /** Who gave it, if not the event's sender. */
  by?: string;
}

const HELP = [
  '`/runner plan [task] [request]` makes a plan.',
  '`/runner approve ID [note]` carries it out.',
  '`/runner reject ID feedback` asks for a revision, and `/runner reject ID --close` for none.',
  '`/runner retry` starts a failed step again, and `/runner continue` goes on from where it stopped.',
].join('\n');

const BELONGS_TO_MODE = { plan: ['plan', 'reject', 'help'], act: ['approve', 'retry', 'continue', 'act'] };

/** The order as this mode takes it. Undefined when it is for the job with the other mode. */
export function orderOf({
  trigger,
  options: { mode },
}: Pick<ThreadEvent, 'trigger' | 'options'>): CommentCommand | undefined {
  const order = trigger.comment?.command ?? { verb: trigger.step, text: trigger.request ?? '' };
  if (mode !== 'plan' && mode !== 'act') return order;
  if (!trigger.comment) return { ...order, verb: mode };
  return BELONGS_TO_MODE[mode].includes(order.verb) ? order : undefined;
}

/** A tick takes up a rejection that no workflow heard, as when the task runs from another repository. */
export async function withRejection(
  { config }: RunContext,
  { forge, comments }: ThreadEvent,
  order: CommentCommand,
  state: State,
): Promise<CommentCommand> {
  const plan = order.verb === 'due' && state.phase === 'proposed' && currentPlan(state);
  const rejection = plan && (await rejectionIn(forge, config.policy, comments, plan));
  return plan && rejection ? { verb: 'reject', text: `${plan.id} ${rejection.feedback}`, by: rejection.by } : order;
}

/** Why the order cannot be followed in this state, where that is plain without running anything. */
export function objection({ verb, text }: CommentCommand, state: State, pull?: PullRequest): Outcome | undefined {
  // A token that starts workflows would otherwise have the runner answer its own pushes for ever.
  if (verb === 'due' && state.phase === 'published' && pull && pull.head.commit === state.publication?.commit) {
    return { status: 'no_changes', summary: "The pull request's last commit is the runner's own." };
  }
  if (verb === 'help') return invalid(`These are the commands:\n${HELP}`);
  if ((verb === 'retry' || verb === 'continue') && state.phase === 'proposed' && !state.setback) {
    return { status: 'waiting', summary: `There is nothing to ${verb}: the plan awaits a decision.` };
  }
  if (verb !== 'approve' && verb !== 'reject') return undefined;
  const plan = planIn(state, undefined, [state.phase]);
  if (isOutcome(plan)) return plan;
  const [id] = splitWord(text);
  if (id === plan.id) {
    const unanswerable = verb === 'approve' && plan.question && !plan.amendment;
    return unanswerable
      ? invalid('This is a question, not a plan. Answer it with `/runner reject ID ANSWER`.')
      : undefined;
  }
  const next = `The current plan is revision ${plan.revision}, and its id is \`${plan.id}\`.`;
  if (state.retired.includes(id)) return refused('stale', `That plan was replaced by a newer revision. ${next}`);
  return refused('missing', `\`/runner ${verb}\` must be followed by the plan's whole id. ${next}`);
}

/** A plan made again, as after a push, is for the same request unless it is given another. */
export function asking(run: Run, state: State, request: string): Run {
  const open = ['proposed', 'stopped'].includes(state.phase) ? currentPlan(state) : undefined;
  const earlier = (state.setback?.planning ?? open)?.request;
  const { options } = run.context;
  return {
    ...run,
    context: { ...run.context, options: { ...options, request: request || options.request || earlier } },
  };
}

export const closes = ({ verb, text }: CommentCommand): boolean =>
  verb === 'reject' && /^(--|—)close\b/i.test(splitWord(text)[1]);

export function rejectByComment(run: Run, order: CommentCommand): Promise<Outcome> {
  const [id, feedback] = splitWord(order.text);
  const close = closes(order);
  return reject(run, {
    id,
    by: order.by ?? run.context.thread?.requester,
    close,
    feedback: close ? splitWord(feedback)[1] : feedback,
  });
}

async function firstStep(run: Run, order: CommentCommand, state: State): Promise<Outcome> {
  switch (order.verb) {
    case 'approve':
    case 'act':
      return act(run);
    case 'retry':
    case 'continue':
      return recover(run, order.verb);
    case 'reject': {
      const rejected = await rejectByComment(run, order);
      return rejected.status !== 'succeeded' || closes(order) ? rejected : plan(run);
    }
    case 'plan':
      return plan(asking(run, state, order.text));
    default: {
      // Anybody can comment an approval that does not count, and that must not turn a schedule red.
      const outcome = await tick(asking(run, state, ''));
      const ignored = outcome.reason === 'unauthorized' && run.context.thread && state.phase === 'proposed';
      return ignored ? { status: 'waiting', summary: outcome.summary } : outcome;
    }
  }
}

/** Follows the order and, in `auto`, goes on for as long as no person is needed. */
export async function runCommand(
  run: Run,
  order: CommentCommand,
  { options: { mode = 'auto' }, trigger }: Pick<ThreadEvent, 'options' | 'trigger'>,
): Promise<Outcome> {
  const state = await run.taskState.stored();
  // A job that is run again because publishing failed goes straight there.
  const acted = mode === 'auto' && ['approve', 'act'].includes(order.verb) && mustPublish(state);
  let outcome = acted ? await publish(run) : await firstStep(run, order, state);
  if (mode !== 'auto' || order.verb === 'due' || trigger.only) return outcome;

  if (outcome.status === 'planned') {
    const proposed = currentPlan(await run.taskState.stored());
    if (proposed && standingGrant(proposed, run.context.config.policy, run.context.now())) outcome = await act(run);
  }
  return outcome.status === 'succeeded' && mustPublish(await run.taskState.stored()) ? publish(run) : outcome;
}
