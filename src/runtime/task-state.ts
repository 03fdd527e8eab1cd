import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { abandoned, type Transition, transition, withoutWork } from '../approval/machine.ts';
import { stateSchema } from '../approval/schema.ts';
import { currentPlan, EMPTY, type State } from '../approval/state.ts';
import { failed, isOutcome, type Outcome, refused, StageError } from '../core/result.ts';
import { fits } from '../core/schema.ts';
import type { Git } from '../git/git.ts';
import { readIfExists } from '../os/files.ts';
import { folderStore } from '../store/folder.ts';
import { gitStore, stateRef } from '../store/git.ts';
import { type Holder, isRunning, thisProcess } from '../store/holder.ts';
import { type Store, TooLarge } from '../store/store.ts';
import type { RunContext } from './context.ts';
import { readPlanFile, tooNew } from './plan-file.ts';

const MAX_SWAPS = 12;

/** A task's stored state, as one holder of its lease sees it. Reading throws if the store is damaged. */
export interface TaskState {
  store: Store<State>;
  holder: Holder;
  /** Without the lease of a holder that is gone. */
  stored(): Promise<State>;
  /** What a person's command is about: the stored state, with a plan that was handed over as a file made current. */
  current(): Promise<State | Outcome>;
  /** Compare-and-swap until it holds. `change` may run more than once. */
  update(change: (state: State) => State | Outcome | Promise<State | Outcome>): Promise<State | Outcome>;
  /** The state after the transition, or why it is refused. */
  advance(move: Transition): Promise<State | Outcome>;
}

export const openStore = ({ options, config, folder }: RunContext, git: Git): Store<State> =>
  options.store === 'git' ? gitStore(git, stateRef(config.task.name)) : folderStore(folder.state);

export function openTaskState(context: RunContext, store: Store<State>, holder = thisProcess(context.id)): TaskState {
  const { folder, thread, now } = context;
  const apply = (state: State, move: Transition): State | Outcome =>
    transition(state, move, { holder: holder.id, now: now() });

  function parse(value: unknown = EMPTY): State {
    if (Object(value).version > 1) throw new StageError(tooNew('The stored state'));
    if (!fits(stateSchema, value)) {
      const where = store.shared ? "the task's ref under refs/runner/ on the remote" : folder.state;
      const next = `Upgrade gated-runner if a newer one wrote it. Otherwise remove ${where}, and plan again.`;
      throw new StageError(refused('tampered', `The stored state is damaged. ${next}`));
    }
    const { lease } = value;
    if (!lease || lease.holder.id === holder.id) return value;
    return (isRunning(lease.holder) ?? now() < Date.parse(lease.until)) ? value : abandoned(value);
  }

  async function withPlanFile(state: State): Promise<State | Outcome> {
    if (thread || !fs.existsSync(folder.planFile)) return state;
    const plan = await readPlanFile(folder.planFile);
    if (isOutcome(plan)) return plan;
    const current = currentPlan(state);
    if (plan.id === current?.id) return state;
    if (current && folder.planFile === folder.plan) {
      // The folder's copy falls behind when a stage is killed, or when another machine shares the store.
      if (state.retired.includes(plan.id) || store.shared) return state;
      const next = 'Make a new one with `runner plan`.';
      return refused('tampered', `${folder.plan} is not a plan that was made here. ${next}`);
    }
    const patch = plan.work && readIfExists(path.join(path.dirname(folder.planFile), path.basename(folder.patch)));
    const work = plan.work && { ...plan.work, patch: plan.work.patch ?? patch?.toString('base64') ?? '' };
    return apply(state, { type: 'propose', plan, work });
  }

  const stored = async (): Promise<State> => parse((await store.read()).value);

  const update: TaskState['update'] = async (change) => {
    for (let swaps = 0; swaps < MAX_SWAPS; swaps++) {
      const known = swaps === 0 ? store.last?.() : undefined;
      const { value, token } = known ?? (await store.read());
      const next = await change(parse(value));
      // Only a swap tells whether what was known still holds, so a refusal needs a fresh read.
      if (known && isOutcome(next)) continue;
      if (isOutcome(next) || (await store.swap(token, next))) return next;
      await sleep(Math.random() * 50 * swaps);
    }
    return failed('internal', 'The store kept changing while this run tried to write to it. Run the command again.');
  };

  const make = (move: Transition): Promise<State | Outcome> =>
    update(async (state) => {
      const before = 'id' in move ? await withPlanFile(state) : state;
      return isOutcome(before) ? before : apply(before, move);
    });

  const advance: TaskState['advance'] = (move) =>
    make(move).catch(async (error) => {
      // Were nothing recorded, the next run would take the stage for interrupted, and pay for it again.
      const smaller = error instanceof TooLarge && withoutWork(move, error.outcome);
      if (!smaller) throw error;
      const next = await make(smaller);
      return move.type === 'progress' ? next : error.outcome;
    });

  return { store, holder, stored, update, advance, current: async () => withPlanFile(await stored()) };
}
