import fs from 'node:fs';
import path from 'node:path';
import type { State } from '../approval/state.ts';
import { recoverKilledAct, unfinishedAttempt } from '../changes/attempt.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { addWorktree, removeWorktree } from '../git/worktree.ts';
import { readIfExists, remove, temporaryFolder, writeAtomic } from '../os/files.ts';
import { fetchBase } from '../publishing/remote.ts';
import { INSTRUCTION_FILES } from '../runtime/instructions.ts';
import type { Run, StageFunction } from '../runtime/run.ts';
import { openWorkspace } from '../runtime/workspace.ts';

const PREFIX = 'gated-runner-worktree-';

async function discard({ context, workspace }: Run, root: string): Promise<void> {
  await removeWorktree(workspace.git, root);
  remove(context.folder.worktree);
}

/** Runs the stage in a disposable worktree of the fetched base, so that the checkout is never planned over or changed. */
export async function inWorktree(run: Run, stage: StageFunction): Promise<Outcome> {
  const { context, workspace } = run;
  const runAt = async (root: string): Promise<Run> => ({
    ...run,
    workspace: { ...(await openWorkspace(context, root)), worktree: true },
  });
  const left = readIfExists(context.folder.worktree)?.toString();
  if (left && path.basename(left).startsWith(PREFIX)) {
    // A killed run left its worktree, and the work in it has been paid for.
    if (fs.existsSync(path.join(left, '.git'))) await recoverKilledAct(await runAt(left));
    await discard(run, left);
  }

  const { commit } = await fetchBase(context, workspace.git);
  const root = temporaryFolder('worktree');
  writeAtomic(context.folder.worktree, root);
  try {
    await addWorktree(workspace.git, root, commit);
    return await stage(await runAt(root));
  } finally {
    // If the store could not be reached, the next run saves what is there.
    if (!unfinishedAttempt(context, root)) await discard(run, root);
  }
}

/** Runs the stage where the last planning or act ran: in the checkout, or on the fetched base as a tick does. */
export const inLastWorkspace = async (run: Run, stage: StageFunction): Promise<Outcome> =>
  (await run.taskState.stored()).worktree ? inWorktree(run, stage) : stage(run);

/** Asks a question of the fetched base without checking it out. Undefined where only a worktree could tell. */
export async function onFetchedBase(
  run: Run,
  ask: (run: Run, state: State) => Promise<Outcome | undefined>,
): Promise<Outcome | undefined> {
  const { context, workspace, taskState } = run;
  const state = await taskState.current();
  if (isOutcome(state) || state.phase === 'empty') return undefined;
  const { commit } = await fetchBase(context, workspace.git);
  // The instructions are read from the checkout, so they must be the same there.
  const differing = await workspace.git.try(['diff', '--name-only', commit, '--', ...INSTRUCTION_FILES]);
  if (differing !== '') return undefined;
  const trees = { ...workspace.trees, snapshot: async () => ({ commit, tree: commit }) };
  return ask({ ...run, workspace: { ...workspace, trees } }, state);
}
