import path from 'node:path';
import * as z from 'zod';
import { abandoned, INTERRUPTED } from '../approval/machine.ts';
import { outcomeSchema, stateSchema } from '../approval/schema.ts';
import { currentPlan, mustPublish, type State } from '../approval/state.ts';
import { parseOrNothing } from '../config/json.ts';
import { failed, isOutcome, type Outcome, refused } from '../core/result.ts';
import { fits, record } from '../core/schema.ts';
import { readIfExists, remove, writeJson } from '../os/files.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';
import { openTaskState } from '../runtime/task-state.ts';
import { publish } from '../stages/publish.ts';
import { folderStore } from '../store/folder.ts';
import { TooLarge } from '../store/store.ts';
import { asHolder, holderOf } from './claim.ts';
import { type FlowCommand, isRecovery } from './commands.ts';
import type { ThreadEvent } from './event.ts';
import { unmark } from './handled.ts';

/** What the read-only job leaves in the run folder for the publish job. */
interface Handover {
  version: 1;
  holder: string;
  outcome: Outcome;
  state: State;
}

const handoverSchema = record<Handover>({
  version: z.literal(1),
  holder: z.string(),
  outcome: outcomeSchema,
  state: stateSchema,
});

export const handoverFile = (dir: string): string => path.join(dir, 'handover.json');

/** The run, on a private copy of the state as it was before this CI run's claim. */
export async function openStateCopy(run: Run, event: ThreadEvent, command: FlowCommand): Promise<Run | Outcome> {
  const { context } = run;
  const holder = holderOf(event);
  const { lease, ...state } = await asHolder(run, holder).taskState.stored();
  if (lease?.holder.id !== holder) {
    const cause = 'A read-only job needs the claim of a `mode: claim` job in the same attempt.';
    return refused('used', `${cause} Run all the jobs again.`);
  }
  const phase = lease.stage === 'plan' ? state.phase : isRecovery(command) ? 'stopped' : 'proposed';
  remove(context.folder.state);
  const store = { ...folderStore<State>(context.folder.state), shared: true };
  await store.swap('0', { ...state, phase, acted: phase === 'stopped' ? (state.acted ?? INTERRUPTED) : state.acted });
  return { ...run, taskState: openTaskState(context, store) };
}

export async function writeHandover({ context, taskState }: Run, event: ThreadEvent, ended: Outcome): Promise<Outcome> {
  const { status, reason, summary } = context.redactor.value(ended);
  const outcome = { status, reason, summary };
  const handover: Handover = { version: 1, holder: holderOf(event), outcome, state: await taskState.stored() };
  writeJson(handoverFile(context.folder.dir), handover);
  return outcome;
}

function readHandover(file: string): Handover | Outcome | undefined {
  const text = readIfExists(file)?.toString();
  if (text === undefined) return undefined;
  const value = parseOrNothing(text);
  if (fits(handoverSchema, value)) return value;
  return refused('tampered', `${file} is not what a read-only job leaves. Run all the jobs again.`);
}

/** The copy takes the stored state's place, but no retired plan and no handled event is forgotten. */
function merged(stored: State, { state }: Handover): State {
  const retired = [...new Set([...stored.retired, ...state.retired])];
  return { ...(state.lease ? abandoned(state) : state), retired, thread: stored.thread };
}

/** Ends this CI run's claim with what the read-only job left, if there was one, and publishes what is ready. */
export async function takeOver(run: Run, event: ThreadEvent): Promise<Outcome> {
  const handover = readHandover(handoverFile(run.context.folder.dir));
  if (handover && isOutcome(handover)) return handover;
  // A question has no claim, since it changes nothing.
  if (event.trigger.comment?.command.verb === 'ask')
    return handover?.outcome ?? failed('internal', 'The job that had the question left no answer. Ask again.');
  // This job alone may have been run again, so the claim may be that of an earlier attempt.
  const isOurs = handover?.holder.replace(/\d+$/, '') === holderOf(event).replace(/\d+$/, '');
  const holder = handover && isOurs ? handover.holder : holderOf(event);
  const { taskState } = asHolder(run, holder);
  const claimed = (await taskState.stored()).lease?.holder.id === holder;
  if (claimed) {
    const end = (next: (stored: State) => State): Promise<State | Outcome> =>
      taskState.update((stored) =>
        stored.lease?.holder.id === holder ? next(stored) : refused('used', 'Another run has taken this task over.'),
      );
    const written = await end((stored) => (handover ? merged(stored, handover) : abandoned(stored))).catch(
      async (error) => {
        if (!(error instanceof TooLarge && handover)) throw error;
        const { spent, base } = handover.state;
        await end((stored) => {
          const ended = abandoned(stored, error.outcome);
          return stored.lease?.stage === 'act' ? { ...ended, spent, base } : ended;
        });
        return error.outcome;
      },
    );
    if (isOutcome(written)) return written;
    if (!handover) {
      await unmark(run, event);
      return failed('internal', 'The job that held the claim left no result. Comment `/runner retry`.');
    }
  }
  const state = await run.taskState.stored();
  if (!handover || mustPublish(state)) return publish(run);
  if (!claimed) return refused('used', "This job's work has been handed over already, or its claim ran out.");
  const plan = currentPlan(state);
  if (plan) loadPlan(run.context, plan);
  return handover.outcome;
}
