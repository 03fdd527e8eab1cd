import { failed, StageError } from '../core/result.ts';
import { remedyFor } from '../forge/github/remedies.ts';
import { GitFailure } from '../git/client.ts';
import { type Git, openGit } from '../git/git.ts';
import { defaultBranch, fetchObjects, remoteBranches } from '../git/transfer.ts';
import type { RunContext } from '../runtime/context.ts';

/** How much history a shallow clone fetches where it must look for the runner's last commit. */
export const HISTORY = 200;

/** The remote `origin`, with its branches as they were when it was first asked. */
export interface Remote {
  branches(): Promise<Map<string, string>>;
  tip(branch: string): Promise<string | undefined>;
  /** `depth` is for a shallow clone. A full one stays full. */
  fetch(commit: string, depth?: number): Promise<void>;
  /** Its tip, or undefined if there is no such branch. */
  fetchBranch(branch: string, depth?: number): Promise<string | undefined>;
}

/** A `catch` handler that adds the remedy to what the remote said. */
export function refusedByRemote(error: unknown): never {
  if (!(error instanceof GitFailure)) throw error;
  const said = error.message.replace(/\nfatal: Could not read from remote.*/s, '');
  throw new StageError(failed('publish', `${said}\n${remedyFor(error.message)}`));
}

export function openRemote(git: Git): Remote {
  let branches: Promise<Map<string, string>> | undefined;
  const remote: Remote = {
    branches() {
      branches ??= remoteBranches(git).catch(refusedByRemote);
      return branches;
    },

    tip: async (branch) => (await remote.branches()).get(branch),

    async fetch(commit, depth = 1) {
      if (depth === 1 && (await git.try(['cat-file', '-e', `${commit}^{tree}`])) !== undefined) return;
      const shallow = (await git.use((client) => client.revparse('--is-shallow-repository'))) === 'true';
      await fetchObjects(git, commit, ...(shallow ? [`--depth=${depth}`] : [])).catch(refusedByRemote);
    },

    async fetchBranch(branch, depth) {
      const tip = await remote.tip(branch);
      if (tip) await remote.fetch(tip, depth);
      return tip;
    },
  };
  return remote;
}

/** The branch that the owner's checkout follows, or else the remote's default branch. */
export async function baseBranchOf({ checkout, env, gitLimits }: RunContext): Promise<string> {
  const git = openGit(checkout, env, gitLimits);
  const current = (await git.try(['symbolic-ref', '-q', '--short', 'HEAD']))?.trim();
  const followed = current && (await git.try(['config', `branch.${current}.merge`]));
  const branch = /refs\/heads\/(\S+)/.exec(followed ?? '')?.[1] ?? (await defaultBranch(git).catch(refusedByRemote));
  if (branch) return branch;
  throw new StageError(failed('publish', 'The remote `origin` has no default branch. Push the base branch first.'));
}

/** The base branch and its newest commit, which is then in the checkout's objects. */
export async function fetchBase(context: RunContext, git: Git): Promise<{ branch: string; commit: string }> {
  const branch = await baseBranchOf(context);
  const commit = await openRemote(git).fetchBranch(branch);
  if (!commit) throw new StageError(failed('publish', `The remote has no branch ${branch}. Push it.`));
  return { branch, commit };
}
