import { currentPlan, type State } from '../approval/state.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { rejectionIn } from '../forge/approvals.ts';
import { type CommentCommand, splitWord } from '../forge/command.ts';
import type { Trigger } from '../forge/platform.ts';
import { withWholeId } from '../forge/verdict.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ThreadEvent } from './event.ts';

/** What a comment, or an event without one, tells the runner to do. */
export interface FlowCommand {
  verb: CommentCommand['verb'] | Trigger['step'];
  text: string;
  named?: boolean;
  /** Who gave it, if not the event's sender. */
  by?: string;
}

const BELONGS_TO_MODE = {
  plan: ['plan', 'reject', 'ask', 'help'],
  act: ['approve', 'hint', 'retry', 'continue', 'act'],
};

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

/** The command as the thread explains it. */
export async function interpret(
  { config: { policy }, thread }: RunContext,
  { forge, comments, comment }: ThreadEvent,
  command: FlowCommand,
  state: State,
): Promise<FlowCommand | Outcome> {
  const plan = state.phase === 'proposed' && currentPlan(state);
  if (plan && command.verb === 'due') {
    // A tick takes up a rejection that no workflow heard, as when the task runs from another repository.
    const rejection = await rejectionIn(forge, policy, comments, plan);
    if (rejection) return { verb: 'reject', text: `${plan.id} ${rejection.feedback}`, by: rejection.by };
  }
  // An approval whose job failed before it could act is still good.
  const grant = plan && isRecovery(command) && !state.setback && (await thread?.grant(plan));
  if (grant && !isOutcome(grant)) return { verb: 'act', text: '' };
  return comment ? withWholeId(command, comment, comments, policy) : command;
}

export const isRecovery = ({ verb }: FlowCommand): boolean => verb === 'retry' || verb === 'continue';

export const closes = ({ verb, text }: FlowCommand): boolean =>
  verb === 'reject' && /^(--|—)close\b/i.test(splitWord(text)[1]);
