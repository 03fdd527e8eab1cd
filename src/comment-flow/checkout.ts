import { invalid, StageError } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { PullRequest } from '../forge/forge.ts';
import { checkOut, type Restore, uncommitted } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { openRemote } from '../publishing/remote.ts';

/** How much history a shallow clone fetches, step by step, to find where a pull request began. */
const DEPTHS = [50, 500, 5000];

export interface Restorable {
  restore(): Promise<void>;
}

export const baseRef = ({ base }: PullRequest): string => `refs/remotes/origin/${base}`;

/** Makes `git diff BASE...HEAD` work, with or without `origin/`, however little the checkout had. */
export async function fetchMergeBase(git: Git, pull: PullRequest): Promise<Restorable | undefined> {
  const remote = openRemote(git);
  const tip = await remote.fetchBranch(pull.base);
  if (!tip) return undefined;
  for (const depth of DEPTHS) {
    if (await git.try(['merge-base', tip, pull.head.commit])) break;
    for (const commit of [tip, pull.head.commit]) await remote.fetch(commit, depth);
  }
  await git.run(['update-ref', baseRef(pull), tip]);
  const branch = `refs/heads/${pull.base}`;
  // The empty value makes this fail where the branch exists, which is then left alone.
  if ((await git.try(['update-ref', branch, tip, ''])) === undefined) return undefined;
  return { restore: async () => void (await git.try(['update-ref', '-d', branch])) };
}

/**
 * Moves the checkout to the pull request's head, where it has what earlier steps installed. `restore` puts it back,
 * so that no later step runs the pull request's code by mistake.
 */
export async function checkOutHead(git: Git, pull: PullRequest): Promise<Restorable | undefined> {
  const { commit } = pull.head;
  if ((await git.use((client) => client.revparse('HEAD'))) === commit) return undefined;
  await openRemote(git).fetch(commit);
  const changed = await uncommitted(git, commit);
  if (changed.length > 0) {
    const next = `Commit or restore them, so that the runner can check out pull request ${pull.id}.`;
    throw new StageError(invalid(`The checkout has uncommitted changes: ${someOf(changed)}. ${next}`));
  }
  const undo: Restore[] = [];
  async function restore(): Promise<void> {
    for (const step of undo.toReversed()) await step();
  }
  await checkOut(git, commit, undo).catch((error) => restore().then(() => Promise.reject(error)));
  return { restore };
}
