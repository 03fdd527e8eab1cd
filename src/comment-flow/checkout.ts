import path from 'node:path';
import { invalid, StageError } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { PullRequest } from '../forge/forge.ts';
import { checkOut, type Restore, uncommitted } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { addWorktree, removeWorktree } from '../git/worktree.ts';
import { inside, realPath, temporaryFolder } from '../os/files.ts';
import { openRemote } from '../publishing/remote.ts';
import type { FlowOptions } from './options.ts';

export interface BaseCheckout {
  /** They name the base branch's task and policies, and a run folder that is out of the pull request's reach. */
  options: FlowOptions;
  dispose(): Promise<void>;
}

/** The options with the task and the policies of `tree` in place of those at `root`. What a run writes stays put. */
export function inOtherTree(options: FlowOptions, root: string, tree: string): FlowOptions {
  const here = (file: string): string => path.resolve(realPath(options.cwd), file);
  const there = (file: string): string => path.resolve(tree, inside(root, here(file)) ?? here(file));
  return {
    ...options,
    cwd: tree,
    workspace: tree,
    task: there(options.task),
    // A built-in policy's name is not a path.
    policy: options.policy?.map((layer) => (/[./]/.test(layer) ? there(layer) : layer)),
    dir: options.dir ? here(options.dir) : undefined,
    approvalFile: options.approvalFile && here(options.approvalFile),
  };
}

/** A worktree of the pull request's base branch, where hooks and MCP servers then run too. */
export async function checkOutBase(git: Git, pull: PullRequest, options: FlowOptions): Promise<BaseCheckout> {
  const commit = await openRemote(git).fetchBranch(pull.policyBranch ?? pull.base);
  if (!commit) throw new StageError(invalid(`The base branch ${pull.base} is gone. Give the pull request another.`));
  const temporary = (name: string): string => temporaryFolder(name, options.env.RUNNER_TEMP);
  const base = temporary('base');
  await addWorktree(git, base, commit).catch((error) => removeWorktree(git, base).then(() => Promise.reject(error)));

  const moved = inOtherTree(options, git.root, base);
  return {
    options: { ...moved, dir: moved.dir ?? temporary('run') },
    dispose: () => removeWorktree(git.at(git.root, {}), base),
  };
}

/**
 * Moves the checkout to the pull request's head, where it has what earlier steps installed. `restore` puts it back,
 * so that no later step runs the pull request's code by mistake.
 */
export async function checkOutHead(git: Git, pull: PullRequest): Promise<{ restore(): Promise<void> } | undefined> {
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
