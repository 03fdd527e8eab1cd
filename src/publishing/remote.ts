import { failed, messageOf, StageError } from '../core/result.ts';
import { remedyFor } from '../forge/github/remedies.ts';
import { type Git, openGit } from '../git/git.ts';
import type { RunContext } from '../runtime/context.ts';

/** How much history a shallow clone fetches where it must look for the runner's last commit. */
export const HISTORY = 200;

/** The remote `origin`, reached without moving any ref in the checkout. */
interface Remote {
  tip(branch: string): Promise<string | undefined>;
  /** `depth` is for a shallow clone. A full one stays full. */
  fetch(commit: string, depth?: number): Promise<void>;
  /** Its tip, or undefined if there is no such branch. */
  fetchBranch(branch: string, depth?: number): Promise<string | undefined>;
  /** Never forces. */
  push(commit: string, branch: string): Promise<void>;
}

const ask = (git: Git, args: string[]): Promise<string> =>
  git.run(args).catch((error) => {
    throw new StageError(
      failed(
        'publish',
        `${messageOf(error).replace(/\nfatal: Could not read from remote.*/s, '')}\n${remedyFor(messageOf(error))}`,
      ),
    );
  });

export function openRemote(git: Git): Remote {
  const remote: Remote = {
    async tip(branch) {
      const ref = `refs/heads/${branch}`;
      const rows = (await ask(git, ['ls-remote', 'origin', ref])).split('\n');
      return rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0];
    },

    async fetch(commit, depth = 1) {
      if (depth === 1 && (await git.try(['cat-file', '-e', `${commit}^{tree}`])) !== undefined) return;
      const shallow = (await git.run(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
      const flags = ['--no-tags', '--no-write-fetch-head', '--refmap=', ...(shallow ? [`--depth=${depth}`] : [])];
      await ask(git, ['fetch', ...flags, '--end-of-options', 'origin', commit]);
    },

    async fetchBranch(branch, depth) {
      const tip = await remote.tip(branch);
      if (tip) await remote.fetch(tip, depth);
      return tip;
    },

    async push(commit, branch) {
      await ask(git, ['push', '--no-verify', '--no-follow-tags', 'origin', `${commit}:refs/heads/${branch}`]);
    },
  };
  return remote;
}

/** The branch that the owner's checkout follows, or else the remote's default branch. */
export async function baseBranchOf({ checkout, env }: RunContext): Promise<string> {
  const git = openGit(checkout, env);
  const current = (await git.try(['symbolic-ref', '-q', '--short', 'HEAD']))?.trim();
  const followed = current && (await git.try(['config', `branch.${current}.merge`]));
  const ref = followed || (await ask(git, ['ls-remote', '--symref', 'origin', 'HEAD']));
  const branch = /refs\/heads\/(\S+)/.exec(ref)?.[1];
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
