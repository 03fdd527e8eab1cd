import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { abandoned, type Transition, transition } from '../../approval/machine.ts';
import { currentPlan, EMPTY, type State } from '../../approval/state.ts';
import { readDocument } from '../../config/document.ts';
import { failed, invalid, isOutcome, type Outcome, refused, StageError } from '../../core/result.ts';
import { readIfExists } from '../../os/files.ts';
import { isIntact } from '../../plan/id.ts';
import type { Plan } from '../../plan/plan.ts';
import { isRunning } from '../../store/holder.ts';
import type { Project } from './project.ts';

const MAX_SWAPS = 12;

const tooNew = (what: string): StageError =>
  new StageError(invalid(`${what} was written by a newer gated-runner. Upgrade this one.`));

/** The stored state, with the lease of a holder that is gone taken out. */
function settled({ holder, now }: Project, state: State = EMPTY): State {
  if (state.version !== 1) throw tooNew('The stored state');
  const { lease } = state;
  if (!lease || lease.holder.id === holder.id) return state;
  return (isRunning(lease.holder) ?? now() < Date.parse(lease.until)) ? state : abandoned(state);
}

/** The plan in a file, unless it has been changed since it was sealed. */
export async function readIntactPlan(file: string): Promise<Plan | undefined> {
  let plan: { id?: unknown } | undefined;
  try {
    plan = JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch {
    // Only a file that a person has saved again needs the reader that knows every encoding.
    plan = await readDocument(file, z.looseObject({})).catch(() => undefined);
  }
  return plan && isIntact(plan) ? plan : undefined;
}

async function readPlanFile(file: string): Promise<Plan> {
  const plan = await readIntactPlan(file);
  const next = 'Seal a change that you meant with `runner edit`, or make a new plan with `runner plan`.';
  if (!plan) throw new StageError(refused('tampered', `${file} has been changed since it was sealed. ${next}`));
  if (plan.version !== 1) throw tooNew(file);
  return plan;
}

/** The state, with a plan that was handed over as a file made current. */
async function withPlanFile(project: Project, state: State): Promise<State> {
  const { folder, thread, holder, now } = project;
  if (thread || !fs.existsSync(folder.planFile)) return state;
  const plan = await readPlanFile(folder.planFile);
  const current = currentPlan(state);
  if (plan.id === current?.id) return state;
  if (current && folder.planFile === folder.plan) {
    // The folder's copy falls behind when a stage is killed, or when another machine shares the store.
    if (state.retired.includes(plan.id) || project.store.shared) return state;
    throw new StageError(
      refused('tampered', `${folder.plan} is not a plan that was made here. Make a new one with \`runner plan\`.`),
    );
  }
  const patch = plan.work && readIfExists(path.join(path.dirname(folder.planFile), path.basename(folder.patch)));
  const work = plan.work && { ...plan.work, patch: patch?.toString('base64') ?? '' };
  const next = transition(state, { type: 'propose', plan, work }, { holder: holder.id, now: now() });
  if (isOutcome(next)) throw new StageError(next);
  return next;
}

export const storedState = async (project: Project): Promise<State> =>
  settled(project, (await project.store.read()).value);

/** What a person's command is about: the stored state and the plan file together. */
export const readState = async (project: Project): Promise<State> => withPlanFile(project, await storedState(project));

/** Compare-and-swap until it holds. `change` may run more than once. */
export async function update(
  project: Project,
  change: (state: State) => Promise<State | Outcome>,
): Promise<State | Outcome> {
  for (let swaps = 0; swaps < MAX_SWAPS; swaps++) {
    const { value, token } = await project.store.read();
    const next = await change(settled(project, value));
    if (isOutcome(next) || (await project.store.swap(token, next))) return next;
    await sleep(Math.random() * 50 * swaps);
  }
  return failed('internal', 'The store kept changing while this run tried to write to it. Run the command again.');
}

/** Makes a move in the store. A refusal is thrown, as the end of the stage. */
export async function advance(project: Project, move: Transition): Promise<State> {
  const mover = { holder: project.holder.id, now: project.now() };
  const next = await update(project, async (state) =>
    transition('id' in move ? await withPlanFile(project, state) : state, move, mover),
  );
  if (isOutcome(next)) throw new StageError(next);
  return next;
}
