import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { spentSchema } from '../approval/schema.ts';
import { approvedScope } from '../approval/standing.ts';
import { currentPlan, type State } from '../approval/state.ts';
import { readTrail } from '../audit/read.ts';
import { snapshotName } from '../checks/tree-files.ts';
import { parseOrNothing } from '../config/json.ts';
import { fits, record, strings } from '../core/schema.ts';
import { addUsage } from '../core/usage.ts';
import type { RunEvent } from '../events/event.ts';
import { tallyOf } from '../events/tally.ts';
import type { Change, Snapshot } from '../git/trees.ts';
import { readIfExists, remove, writeJson } from '../os/files.ts';
import type { Spent } from '../plan/budget.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext, workspaceRules } from '../runtime/gate-context.ts';
import type { Run } from '../runtime/run.ts';
import { TooLarge } from '../store/store.ts';
import { checkpointPatch } from './collect.ts';
import { progressNote, sinceClaim } from './progress.ts';
import { createdIn, dropChanges } from './saved-patch.ts';

/** attempt.json: with the audit trail, enough to tell what a killed act did. */
interface ActAttempt {
  version: 1;
  plan_id: string;
  session_id: string;
  workspace: string;
  baseline: Snapshot;
  spent: Spent;
  note?: string;
  /** While the checks run in the workspace: the act's own tree before them. */
  checking?: string;
}

const attemptSchema = record<ActAttempt>({
  version: z.literal(1),
  plan_id: z.string(),
  session_id: z.string(),
  workspace: z.string(),
  baseline: z.object({
    commit: z.string(),
    tree: z.string(),
    ignored: strings.optional(),
    untracked: strings.optional(),
  }),
  spent: spentSchema,
  note: z.string().optional(),
  checking: z.string().optional(),
});

const HEARTBEAT_MS = 1000;

/** Until `stop`, the file's time says when the act was last alive. */
export function beginAttempt(
  { id, folder }: RunContext,
  attempt: Omit<ActAttempt, 'version' | 'session_id'>,
): { stop(): void } {
  writeJson(folder.attempt, { version: 1, session_id: id, ...attempt } satisfies ActAttempt);
  const timer = setInterval(() => fs.utimes(folder.attempt, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return { stop: () => clearInterval(timer) };
}

export function markChecks({ folder }: RunContext, checking: string | undefined): void {
  writeJson(folder.attempt, { ...JSON.parse(fs.readFileSync(folder.attempt, 'utf8')), checking });
}

/** The record of an act in this working tree whose end has not been stored. */
export function unfinishedAttempt({ folder }: RunContext, root: string): ActAttempt | undefined {
  const attempt = parseOrNothing(readIfExists(folder.attempt)?.toString() ?? '');
  return fits(attemptSchema, attempt) && attempt.workspace === root ? attempt : undefined;
}

/** The events of that session's act, from its claim on. */
async function eventsOf(file: string, session_id: string): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  let within = false;
  for await (const entry of readTrail(file)) {
    // The next stage writes this, however much later it starts.
    if (entry.type === 'interrupted') continue;
    const event = entry as RunEvent;
    if (event.type === 'session_start') within = event.session_id === session_id;
    if (within) events.push(event);
  }
  return sinceClaim(events);
}

/**
 * Saves what a killed act left in this working tree, and what it spent, as that act would have done.
 * A file is the act's unless it was written after the act's last event, or in a command, after its last heartbeat.
 */
export async function recoverKilledAct({ context, workspace, taskState }: Run): Promise<void> {
  const { folder } = context;
  const { root, trees } = workspace;
  const attempt = unfinishedAttempt(context, root);
  if (!attempt) return;
  const state = await taskState.stored();
  const plan = currentPlan(state);
  if (state.phase !== 'stopped' || attempt.plan_id !== plan?.id) return;

  const events = await eventsOf(folder.audit, attempt.session_id);
  const [first = 0, last = 0] = [events[0], events.at(-1)].map((event) => Date.parse(event?.ts ?? ''));
  const call = events.findLast((event) => event.type === 'tool_call' || event.type === 'tool_result');
  const midCall = call?.type === 'tool_call' && call.operation === 'set';
  const alive = Math.max(last, fs.statSync(folder.attempt).mtimeMs) + HEARTBEAT_MS;
  const until = midCall || attempt.checking ? alive : last + 1;
  const isLater = ({ path: file }: Change): boolean =>
    (fs.lstatSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0) > until;

  const approved = approvedScope(plan, state.grant, context.config.policy);
  const gate = actContext(await workspaceRules(context, workspace), approved);
  const isNew = (file: string): boolean => (fs.lstatSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0) > first;
  const kept = [
    ...(state.work?.files ?? []),
    ...createdIn(root, plan.paths.map((file) => path.join(root, file)).filter(isNew)),
  ];
  const now = await trees.snapshot({
    ...attempt.baseline,
    untracked: [...(attempt.baseline.untracked ?? []), ...kept.map(snapshotName)],
  });
  const byChecks = attempt.checking
    ? (await trees.changes(attempt.checking, now.tree)).filter((change) => !isLater(change))
    : [];
  const tree = await trees.revert(now.tree, byChecks);
  await trees.move(now.tree, tree);
  const changes = await dropChanges(
    trees,
    { baseline: attempt.baseline, tree, head: now.commit },
    (change) => isLater(change) && !byChecks.some((one) => one.path === change.path),
  );
  const note = progressNote(events, attempt.note);
  const work = (await checkpointPatch(context, trees, { gate, changes, note })) ?? state.work;
  const minutes = attempt.spent.minutes + ((last - first) / 60_000 || 0);
  const spent = { ...addUsage(attempt.spent, tallyOf(events).usage), minutes };
  // Another machine may have gone on since, and then its record stands.
  const isOurs = (stored: State): boolean =>
    stored.phase === 'stopped' && currentPlan(stored)?.id === plan.id && stored.spent.requests <= spent.requests;
  const save = (saved: Partial<State>): Promise<unknown> =>
    taskState.update((stored) => (isOurs(stored) ? { ...stored, ...saved } : stored));
  await save({ work, spent }).catch((error) => (error instanceof TooLarge ? save({ spent }) : Promise.reject(error)));
  remove(folder.attempt);
}
