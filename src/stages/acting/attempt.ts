import fs from 'node:fs';
import path from 'node:path';
import { currentPlan, type State } from '../../approval/state.ts';
import { readTrail } from '../../audit/read.ts';
import { addUsage } from '../../core/usage.ts';
import type { RunEvent } from '../../events/event.ts';
import { tallyOf } from '../../events/tally.ts';
import type { Change, Snapshot } from '../../git/trees.ts';
import { readIfExists, remove, writeJson } from '../../os/files.ts';
import type { Spent } from '../../plan/budget.ts';
import { scopeOf } from '../../plan/draft.ts';
import type { Session } from '../session/session.ts';
import { acting, placeOf } from '../session/situation.ts';
import { storedState, update } from '../session/state.ts';
import type { ApprovedPlan } from './admit.ts';
import { safeWorkOf } from './bounds.ts';
import { progressNote, sinceClaim } from './progress.ts';
import { dropping } from './work.ts';

/** attempt.json: with the audit trail, enough to tell what a killed act did. */
interface Attempt {
  version: 1;
  plan_id: string;
  session_id: string;
  workspace: string;
  baseline: Snapshot;
  spent: Spent;
  note?: string;
}

export function beginAttempt({ id, folder, workspace }: Session, { plan, state, span }: ApprovedPlan): void {
  const started = { plan_id: plan.id, session_id: id, workspace, baseline: span.baseline };
  writeJson(folder.attempt, { version: 1, ...started, spent: state.spent, note: state.work?.note } satisfies Attempt);
}

/** The events of that session's act, from its claim on. */
async function eventsOf(file: string, session_id: string): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  let within = false;
  for await (const record of readTrail(file)) {
    const event = record as RunEvent;
    if (event.type === 'session_start') within = event.session_id === session_id;
    if (within) events.push(event);
  }
  return sinceClaim(events);
}

/**
 * Saves what a killed act left in this working tree, and what it spent, as that act would have done.
 * A file is the act's if the plan covers it and it was not written after the act's last sign of life.
 */
export async function recoverKilledAct(session: Session): Promise<void> {
  const { folder, workspace, trees } = session;
  const attempt: Attempt | undefined = JSON.parse(readIfExists(folder.attempt)?.toString() ?? 'null') ?? undefined;
  if (attempt?.workspace !== workspace) return;
  const state = await storedState(session);
  const plan = currentPlan(state);
  if (state.phase !== 'stopped' || attempt.plan_id !== plan?.id) return;

  const events = await eventsOf(folder.audit, attempt.session_id);
  const [first, last] = [events[0], events.at(-1)].map((event) => Date.parse(event?.ts ?? ''));
  const call = events.findLast((event) => event.type === 'tool_call' || event.type === 'tool_result');
  const midCall = call?.type === 'tool_call' && call.operation === 'set';
  const isLater = ({ path: file }: Change): boolean =>
    !midCall && (fs.lstatSync(path.join(workspace, file), { throwIfNoEntry: false })?.mtimeMs ?? 0) > (last ?? 0) + 1;

  const situation = acting(await placeOf(session), { ...scopeOf(plan), trust: state.grant?.trust ?? [] });
  const now = await trees.snapshot(attempt.baseline);
  const whole = { baseline: attempt.baseline, tree: now.tree, head: now.commit };
  const span = await dropping(session, whole, isLater);
  const work = (await safeWorkOf(session, situation, span, progressNote(events, attempt.note))) ?? state.work;
  const minutes = attempt.spent.minutes + (((last ?? 0) - (first ?? 0)) / 60_000 || 0);
  const spent = { ...addUsage(attempt.spent, tallyOf(events).usage), minutes };
  // Another machine may have gone on since, and then its record stands.
  const isOurs = (stored: State): boolean =>
    stored.phase === 'stopped' && currentPlan(stored)?.id === plan.id && stored.spent.requests <= spent.requests;
  await update(session, async (stored) => (isOurs(stored) ? { ...stored, work, spent } : stored));
  remove(folder.attempt);
}
