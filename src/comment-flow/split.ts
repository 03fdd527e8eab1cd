import path from 'node:path';
import { abandoned, INTERRUPTED } from '../approval/machine.ts';
import { currentPlan, type Lease, mustPublish, type State } from '../approval/state.ts';
import { failed, isOutcome, type Outcome, outcomeOf, refused, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { readIfExists, remove, writeJson } from '../os/files.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { admit, follow } from '../stages/acting/admit.ts';
import { claim } from '../stages/acting/claim.ts';
import { askedOf } from '../stages/planning/inheritance.ts';
import { publishStep } from '../stages/publish.ts';
import type { Session, Step } from '../stages/session/session.ts';
import { advance, readState, update } from '../stages/session/state.ts';
import { folderStore } from '../store/folder.ts';
import type { ThreadEvent } from './event.ts';
import { forget } from './once.ts';
import { asking, type CommentCommand, closes, reject } from './steps.ts';

/*
 * Three jobs of one workflow run share a step, so that the one with the model needs no write token. The first takes
 * the lease in the store, the second works on a copy of the state, and the third writes that copy back.
 */

/** The time that the jobs may spend in queues and set-up, on top of the step's own limit. */
const SLACK_MINUTES = 60;

/** What the second job leaves in the run folder for the third. */
interface Handover {
  version: 1;
  holder: string;
  outcome: Outcome;
  state: State;
}

export const handoverFile = (dir: string): string => path.join(dir, 'handover.json');

const runOf = (env: Env): string => `github-run-${env.GITHUB_RUN_ID}-`;

/** A job that is run again has another attempt number, so it cannot use the claim a second time. */
const holderOf = (env: Env): string => `${runOf(env)}${env.GITHUB_RUN_ATTEMPT ?? 1}`;

const holding = (session: Session, id: string): Session => ({ ...session, holder: { id } });

const isRecovery = ({ verb }: CommentCommand): boolean => verb === 'retry' || verb === 'continue';

function leaseFor({ holder, now }: Session, stage: Lease['stage'], minutes: number): Lease {
  return { stage, holder, until: new Date(now() + (minutes + SLACK_MINUTES) * 60_000).toISOString() };
}

/** Uses up the approval, if the order would, and keeps other runs away. `succeeded` means that there is work to do. */
export async function claimStep(given: Session, order: CommentCommand): Promise<Outcome> {
  const session = holding(given, holderOf(given.options.env));
  const state = await readState(session);
  if (state.lease) return refused('used', 'Another run is working on this task. Wait for it to end.');
  // A rejection is recorded here, so that its feedback outlives a next job that dies.
  if (order.verb === 'reject') {
    const rejected = await reject(session, order);
    if (rejected.status !== 'succeeded') return rejected;
    if (closes(order)) return { ...rejected, status: 'no_changes' };
  }

  const resumes = isRecovery(order);
  const mayAct = order.verb !== 'plan' && order.verb !== 'reject' && !(resumes && state.setback);
  if (mayAct && !mustPublish(state)) {
    const admitted = await admit(session, state, [resumes ? 'stopped' : 'proposed']);
    if (!isOutcome(admitted)) {
      await claim(session, admitted, leaseFor(session, 'act', admitted.plan.budget.minutes));
      return { status: 'succeeded', summary: `Claimed revision ${admitted.plan.revision} for the next job.` };
    }
    if (order.verb !== 'due') return admitted;
  }
  const { minutes } = limitsFor('plan', session.config.task.limits, session.config.policy);
  const earlier = resumes ? state.setback?.planning : order.verb === 'reject' ? currentPlan(state) : undefined;
  const asked = askedOf(order.verb === 'plan' ? asking(session, state, order.text) : session, state, earlier);
  const planning = session.redactor.value({
    base: '',
    spent: NOTHING_SPENT,
    ...(resumes && state.setback?.planning),
    ...asked,
  });
  await advance(session, { type: 'explore', lease: { ...leaseFor(session, 'plan', minutes), planning } });
  return { status: 'succeeded', summary: 'Claimed the task for the next job.' };
}

/** Runs `step` on a private copy of the state as it was before this run's claim. */
export async function handingOver(session: Session, order: CommentCommand, step: Step): Promise<Outcome> {
  const holder = holderOf(session.options.env);
  const { lease, ...state } = await readState(holding(session, holder));
  if (lease?.holder.id !== holder) {
    return refused(
      'used',
      'A read-only job needs the claim of a `mode: claim` job in the same attempt. Run all the jobs again.',
    );
  }
  const phase = lease.stage === 'plan' ? state.phase : isRecovery(order) ? 'stopped' : 'proposed';
  remove(session.folder.state);
  const store = { ...folderStore<State>(session.folder.state), shared: true };
  await store.swap('0', { ...state, phase, acted: phase === 'stopped' ? (state.acted ?? INTERRUPTED) : state.acted });
  const outcome = session.redactor.value(await step({ ...session, store }).catch(outcomeOf));
  const left = await readState({ ...session, store });
  writeJson(handoverFile(session.folder.dir), { version: 1, holder, outcome, state: left } satisfies Handover);
  return outcome;
}

/** Ends this run's claim with what the read-only job left, if there was one, and publishes what is ready. */
export async function takeOver(session: Session, visit: ThreadEvent): Promise<Outcome> {
  const { env } = session.options;
  const handover: Handover | undefined = JSON.parse(
    readIfExists(handoverFile(session.folder.dir))?.toString() ?? 'null',
  );
  const holder = handover?.holder.startsWith(runOf(env)) ? handover.holder : holderOf(env);
  const ours = holding(session, holder);
  const claimed = (await readState(ours)).lease?.holder.id === holder;
  if (claimed) {
    const written = await update(ours, async (stored) => {
      if (stored.lease?.holder.id !== holder) return refused('used', 'Another run has taken this task over.');
      if (!handover) return abandoned(stored);
      const { state } = handover;
      const retired = [...new Set([...stored.retired, ...state.retired])];
      return { ...(state.lease ? abandoned(state) : state), retired, thread: stored.thread };
    });
    if (isOutcome(written)) throw new StageError(written);
    if (!handover) {
      await forget(session, visit);
      return failed('internal', 'The job that held the claim left no result. Comment `/runner retry`.');
    }
  }
  const state = await readState(session);
  if (!handover || mustPublish(state)) return publishStep(session);
  if (!claimed) return refused('used', "This job's work has been handed over already, or its claim ran out.");
  const plan = currentPlan(state);
  if (plan) follow(session, plan);
  return handover.outcome;
}
