import fs from 'node:fs';
import path from 'node:path';
import type { Outcome } from '../../core/result.ts';
import { readIfExists, remove, temporaryFolder, writeAtomic } from '../../os/files.ts';
import { fetchBase } from '../../publishing/remote.ts';
import { recoverKilledAct } from '../acting/attempt.ts';
import { workingIn } from './project.ts';
import type { Session, Step } from './session.ts';
import { storedState } from './state.ts';

const PREFIX = 'gated-runner-worktree-';

async function discard({ git, folder }: Session, root: string): Promise<void> {
  remove(root);
  await git.try(['worktree', 'remove', '--force', root]);
  remove(folder.worktree);
}

/** Runs the step in a disposable worktree of the fetched base, so that the checkout is never planned over or changed. */
export async function inWorktree(session: Session, step: Step): Promise<Outcome> {
  const left = readIfExists(session.folder.worktree)?.toString();
  if (left && path.basename(left).startsWith(PREFIX)) {
    // A killed run left its worktree, and the work in it has been paid for.
    if (fs.existsSync(path.join(left, '.git'))) await recoverKilledAct(workingIn(session, left));
    await discard(session, left);
  }

  const { commit } = await fetchBase(session);
  const root = temporaryFolder('worktree');
  writeAtomic(session.folder.worktree, root);
  try {
    await session.git.run(['worktree', 'add', '--detach', root, commit]);
    return await step({ ...workingIn(session, root), worktree: true });
  } finally {
    await discard(session, root);
  }
}

/** Runs the step where the last planning or act ran: in the checkout, or on the fetched base as a tick does. */
export const whereItWas =
  (step: Step): Step =>
  async (session) =>
    (await storedState(session)).worktree ? inWorktree(session, step) : step(session);
