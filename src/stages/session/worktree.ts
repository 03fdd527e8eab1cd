import fs from 'node:fs';
import path from 'node:path';
import { readIfExists, remove, temporaryFolder, writeAtomic } from '../../workspace/files.ts';
import { salvage } from '../acting/attempt.ts';
import { workingIn } from './project.ts';
import type { Session } from './session.ts';
import { storedState } from './state.ts';

const PREFIX = 'gated-runner-worktree-';

async function discard({ git, folder }: Session, root: string): Promise<void> {
  remove(root);
  await git.try(['worktree', 'remove', '--force', root]);
  remove(folder.worktree);
}

/** Runs `body` in a disposable worktree of `commit`, so that the checkout is never planned over or changed. */
export async function inWorktree<Value>(
  session: Session,
  commit: string,
  body: (there: Session) => Promise<Value>,
): Promise<Value> {
  const left = readIfExists(session.folder.worktree)?.toString();
  if (left && path.basename(left).startsWith(PREFIX)) {
    // A killed run left its worktree, and the work in it has been paid for.
    if (fs.existsSync(path.join(left, '.git'))) await salvage(workingIn(session, left), await storedState(session));
    await discard(session, left);
  }

  const root = temporaryFolder('worktree');
  writeAtomic(session.folder.worktree, root);
  try {
    await session.git.run(['worktree', 'add', '--detach', root, commit]);
    return await body(workingIn(session, root));
  } finally {
    await discard(session, root);
  }
}
