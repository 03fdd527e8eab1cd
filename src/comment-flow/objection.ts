/* Why a command cannot be followed in this state, where that is plain without running anything. */
import { planIn } from '../approval/machine.ts';
import { currentPlan, type State } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { splitWord } from '../forge/command.ts';
import { SHORT_ID } from '../forge/plan-comment.ts';
import { skipped } from '../forge/platform.ts';
import { allowsShort } from '../forge/verdict.ts';
import type { Policy } from '../gate/policy.ts';
import type { FlowCommand } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import type { ThreadOutcome } from './handled.ts';

const HELP = [
  '`/runner plan [task] [request]` makes a plan.',
  '`/runner approve ID [note]` carries it out.',
  '`/runner reject ID feedback` asks for a revision, and `/runner reject ID --close` for none.',
  '`/runner retry [hint]` starts a failed step again, and `/runner continue [hint]` goes on from where it stopped.',
  '`/runner ask [task] question` gets an answer, and changes nothing.',
].join('\n');

function toEvent({ trigger, issue, options }: ThreadEvent, state: State): ThreadOutcome | undefined {
  // A token that starts workflows would otherwise have the runner answer its own pushes for ever.
  if (state.phase === 'published' && issue?.pull && issue.pull.head.commit === state.publication?.commit) {
    const summary = "The pull request's last commit is the runner's own. Comment `/runner plan` for another try.";
    return { status: 'no_changes', summary };
  }
  const isCovered = Date.parse(state.history?.planned_at ?? '') >= Date.parse(trigger.at ?? '');
  return isCovered && !options.readOnly && options.platform.ci?.attempt === 1
    ? { status: 'waiting', summary: 'Another run began to plan after this event.', reported: true }
    : undefined;
}

function toVerdict({ verb, text }: FlowCommand, state: State, policy: Policy): Outcome | undefined {
  const plan = planIn(state, undefined, [state.phase === 'idle' ? 'proposed' : state.phase]);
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
  const needed = allowsShort(policy) ? `id, or its first ${SHORT_ID} digits` : 'whole id';
  return refused('missing', `\`/runner ${verb}\` must be followed by the plan's ${needed}. ${next}`);
}

export function objection(
  command: FlowCommand,
  state: State,
  event: ThreadEvent,
  policy: Policy,
): ThreadOutcome | undefined {
  const { verb, text } = command;
  const pending = state.phase === 'proposed' ? currentPlan(state) : undefined;
  switch (verb) {
    case 'due':
      return toEvent(event, state);
    case 'help':
      return invalid(`These are the commands:\n${HELP}`);
    case 'hint': {
      if (!pending) return skipped('No plan awaits approval.');
      const next = `start a comment with \`/runner approve ${pending.id}\`, as plain text`;
      return refused('missing', `That did not count as an approval. To approve, ${next}.`);
    }
    case 'ask':
      return text ? undefined : invalid('`/runner ask` must be followed by a question.');
    case 'retry':
    case 'continue':
      return pending && !state.setback
        ? { status: 'waiting', summary: `There is nothing to ${verb}: the plan awaits a decision.` }
        : undefined;
    case 'approve':
    case 'reject':
      return toVerdict(command, state, policy);
    default:
      return undefined;
  }
}
