import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { failed, messageOf, Stop } from '../events/result.ts';
import { readIfExists, realPath, remove, writeAtomic } from '../workspace/files.ts';
import { salvage } from './attempt.ts';
import { workingIn } from './project.ts';
import type { Session } from './session.ts';
import { storedState } from './state.ts';

const PREFIX = 'gated-runner-worktree-';

/** The newest commit of the branch that the checkout follows, or else of the remote's default branch. */
export async function fetchBase({ git }: Session): Promise<string> {
  const branch = (await git.try(['symbolic-ref', '-q', '--short', 'HEAD']))?.trim();
  const upstream = branch && (await git.try(['config', `branch.${branch}.merge`]))?.trim();
  try {
    await git.run(['fetch', '--no-tags', 'origin', upstream || 'HEAD']);
    return (await git.run(['rev-parse', 'FETCH_HEAD^{commit}'])).trim();
  } catch (error) {
    throw new Stop(
      failed(
        'publish',
        `Could not fetch the base: ${messageOf(error)}\nA task that publishes needs a remote named origin.`,
      ),
    );
  }
}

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

  const root = realPath(fs.mkdtempSync(path.join(os.tmpdir(), PREFIX)));
  writeAtomic(session.folder.worktree, root);
  try {
    await session.git.run(['worktree', 'add', '--detach', root, commit]);
    return await body(workingIn(session, root));
  } finally {
    await discard(session, root);
  }
}
