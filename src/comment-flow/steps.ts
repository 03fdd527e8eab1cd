import { standingGrant } from '../approval/standing.ts';
import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import type { Outcome } from '../core/result.ts';
import { splitWord } from '../forge/command.ts';
import type { Run } from '../runtime/run.ts';
import { act } from '../stages/act.ts';
import { plan } from '../stages/plan.ts';
import { publish } from '../stages/publish.ts';
import { recover } from '../stages/recover.ts';
import { reject } from '../stages/reject.ts';
import { tick } from '../stages/run.ts';
import { closes, type FlowCommand } from './commands.ts';
import type { ThreadEvent } from './event.ts';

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

async function firstStep(run: Run, command: FlowCommand, state: State): Promise<Outcome> {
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
    case 'plan':
      return plan(withRequest(run, state, command.text));
    default: {
      // Anybody can comment an approval that does not count, and that must not turn a schedule red.
      const outcome = await tick(withRequest(run, state, ''));
      const ignored = outcome.reason === 'unauthorized' && run.context.thread && state.phase === 'proposed';
      return ignored ? { status: 'waiting', summary: outcome.summary } : outcome;
    }
  }
}

/** Follows the command and, in `auto`, goes on for as long as no person is needed. */
export async function runCommand(
  run: Run,
  command: FlowCommand,
  { options: { mode }, trigger }: Pick<ThreadEvent, 'options' | 'trigger'>,
): Promise<Outcome> {
  const state = await run.taskState.stored();
  // A job that is run again because publishing failed goes straight there.
  const acted = mode === 'auto' && ['approve', 'act'].includes(command.verb) && mustPublish(state);
  let outcome = acted ? await publish(run) : await firstStep(run, command, state);
  if (mode !== 'auto' || command.verb === 'due' || trigger.only) return outcome;

  if (outcome.status === 'planned') {
    const proposed = await run.taskState.stored();
    if (standingGrant(proposed, run.context.config.policy, run.context.now())) outcome = await act(run);
  }
  return outcome.status === 'succeeded' && mustPublish(await run.taskState.stored()) ? publish(run) : outcome;
}
