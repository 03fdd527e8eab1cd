import { planIn } from '../approval/machine.ts';
import { currentPlan, type State } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { rejectionIn } from '../forge/approvals.ts';
import { type CommentCommand, splitWord } from '../forge/command.ts';
import type { PullRequest } from '../forge/forge.ts';
import type { Trigger } from '../forge/platform.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ThreadEvent } from './event.ts';

/** What a comment, or an event without one, tells the runner to do. */
export interface FlowCommand {
  verb: CommentCommand['verb'] | Trigger['step'];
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

/** The command as this mode takes it. Undefined when it is for the job with the other mode. */
export function commandFor({
  trigger,
  options: { mode },
}: Pick<ThreadEvent, 'trigger' | 'options'>): FlowCommand | undefined {
  const command = trigger.comment?.command ?? { verb: trigger.step, text: trigger.request ?? '' };
  if (mode !== 'plan' && mode !== 'act') return command;
  if (!trigger.comment) return { ...command, verb: mode };
  return BELONGS_TO_MODE[mode].includes(command.verb) ? command : undefined;
}

/** A tick takes up a rejection that no workflow heard, as when the task runs from another repository. */
export async function withRejection(
  { config }: RunContext,
  { forge, comments }: ThreadEvent,
  command: FlowCommand,
  state: State,
): Promise<FlowCommand> {
  const plan = command.verb === 'due' && state.phase === 'proposed' && currentPlan(state);
  const rejection = plan && (await rejectionIn(forge, config.policy, comments, plan));
  return plan && rejection ? { verb: 'reject', text: `${plan.id} ${rejection.feedback}`, by: rejection.by } : command;
}

/** Why the command cannot be followed in this state, where that is plain without running anything. */
export function objection({ verb, text }: FlowCommand, state: State, pull?: PullRequest): Outcome | undefined {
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

export const isRecovery = ({ verb }: FlowCommand): boolean => verb === 'retry' || verb === 'continue';

export const closes = ({ verb, text }: FlowCommand): boolean =>
  verb === 'reject' && /^(--|—)close\b/i.test(splitWord(text)[1]);
