import { standingGrant } from '../approval/standing.ts';
import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import type { Outcome } from '../core/result.ts';
import { tallyOf } from '../events/tally.ts';
import { splitWord } from '../forge/command.ts';
import type { Run } from '../runtime/run.ts';
import { act } from '../stages/act.ts';
import { ask } from '../stages/ask.ts';
import { plan } from '../stages/plan.ts';
import { publish } from '../stages/publish.ts';
import { recover } from '../stages/recover.ts';
import { reject } from '../stages/reject.ts';
import { tick } from '../stages/run.ts';
import { closes, type FlowCommand } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import type { ThreadOutcome } from './handled.ts';

/** A plan made again, as after a push, is for the same request unless it is given another. */
export function withRequest(run: Run, state: State, request: string): Run {
  const open = ['proposed', 'stopped'].includes(state.phase) ? currentPlan(state) : undefined;
  const earlier = (state.setback?.planning ?? open)?.request;
  const { options } = run.context;
  return {
    ...run,
    context: { ...run.context, options: { ...options, request: request || options.request || earlier } },
  };
}

export function rejectByComment(run: Run, command: FlowCommand): Promise<Outcome> {
  const [id, feedback] = splitWord(command.text);
  const close = closes(command);
  return reject(run, {
    id,
    by: command.by ?? run.context.thread?.requester,
    close,
    feedback: close ? splitWord(feedback)[1] : feedback,
  });
}

/** The approval was for the current plan, which the repository has left behind. */
export const isStale = ({ verb }: FlowCommand, { reason }: Outcome, { phase }: State): boolean =>
  verb === 'approve' && reason === 'stale' && phase === 'proposed';

/** Nothing runs, but the next revision need not be asked for. The approver does not become its requester. */
async function planAgain(run: Run, state: State, stale: Outcome): Promise<Outcome> {
  const thread = run.context.thread && { ...run.context.thread, askers: currentPlan(state)?.requested_by };
  const next = await plan(withRequest({ ...run, context: { ...run.context, thread } }, state, ''));
  if (next.status !== 'planned' && next.status !== 'needs_approval') {
    return { ...stale, summary: `${stale.summary}\nThis job tried, and got no plan: ${next.summary}` };
  }
  const cause = stale.summary.replace(/ Make a new one.*/, '');
  return { ...stale, summary: `${cause} The next revision is ready, and needs an approval of its own.` };
}

/** Planning that ends so without a request to the model was turned down by the task's `when`. */
function hintIfDeclined({ context }: Run, outcome: Outcome, others: string[]): ThreadOutcome {
  const { config, events } = context;
  if (outcome.status !== 'no_changes' || others.length === 0 || tallyOf(events).usage.requests > 0) return outcome;
  const cause = `This went to the task \`${config.task.name}\`, whose \`when\` found nothing to do.`;
  const next = others.map((name) => `\`/runner plan ${name}\``).join(' or ');
  return { ...outcome, declined: true, summary: `${cause} For another task, start with ${next}.` };
}

/** A planning that finds nothing to do still replaces the plan that was waiting. */
async function noteIfVoided({ taskState }: Run, before: State, outcome: ThreadOutcome): Promise<ThreadOutcome> {
  const waiting = before.phase === 'proposed' && currentPlan(before);
  if (!waiting || outcome.status !== 'no_changes' || (await taskState.stored()).phase !== 'idle') return outcome;
  const note = `Revision ${waiting.revision} can no longer be approved. For a question, \`/runner ask\` leaves a plan as it is.`;
  return { ...outcome, summary: `${note}\n${outcome.summary}` };
}

async function firstStep(run: Run, command: FlowCommand, state: State, others: string[]): Promise<ThreadOutcome> {
  switch (command.verb) {
    case 'approve':
    case 'act':
      return act(run);
    case 'retry':
    case 'continue':
      return recover(run, command.verb);
    case 'reject': {
      const rejected = await rejectByComment(run, command);
      return rejected.status !== 'succeeded' || closes(command) ? rejected : plan(run);
    }
    case 'plan': {
      const planned = await plan(withRequest(run, state, command.text));
      return noteIfVoided(run, state, hintIfDeclined(run, planned, command.named ? [] : others));
    }
    default: {
      // Anybody can comment an approval that does not count, and that must not turn a schedule red.
      const outcome = await tick(withRequest(run, state, ''));
      const ignored = outcome.reason === 'unauthorized' && run.context.thread && state.phase === 'proposed';
      return ignored ? { status: 'waiting', summary: outcome.summary, uncounted: outcome } : outcome;
    }
  }
}

/** Follows the command and, in `auto`, goes on for as long as no person is needed. */
export async function runCommand(
  run: Run,
  command: FlowCommand,
  { options: { mode }, trigger, others = [] }: Pick<ThreadEvent, 'options' | 'trigger' | 'others'>,
): Promise<Outcome> {
  if (command.verb === 'ask') return ask(run, command.text);
  const state = await run.taskState.stored();
  // A job that is run again because publishing failed goes straight there.
  const acted = mode === 'auto' && ['approve', 'act'].includes(command.verb) && mustPublish(state);
  let outcome = acted ? await publish(run) : await firstStep(run, command, state, others);
  if (mode !== 'auto' || command.verb === 'due' || trigger.only) return outcome;
  if (isStale(command, outcome, state)) return planAgain(run, state, outcome);

  if (outcome.status === 'planned') {
    const proposed = await run.taskState.stored();
    if (standingGrant(proposed, run.context.config.policy, run.context.now())) outcome = await act(run);
  }
  return outcome.status === 'succeeded' && mustPublish(await run.taskState.stored()) ? publish(run) : outcome;
}
