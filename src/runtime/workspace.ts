import { type Git, openGit } from '../git/git.ts';
import { openTrees, type Trees } from '../git/trees.ts';
import { inside } from '../os/files.ts';
import type { Fork, ForkOptions } from '../sandbox/fork.ts';
import type { RunContext } from './context.ts';
import { hiddenFiles, logFiles } from './own-files.ts';
import { probeFor } from './sandbox-level.ts';

/** A working tree: the checkout, a worktree of it, or a fork of either. */
export interface Workspace {
  root: string;
  /** Set for a worktree of the fetched base, which is removed when the stage ends. */
  worktree?: boolean;
  git: Git;
  /** A tree that one workspace makes can be used in all the others of the stage. */
  trees: Trees;
  /** The files in the checkout that the caller and the hooks write while a stage runs. */
  logs: string[];
  /** Set for a fork. */
  copy?: Fork;
  /** A throw-away copy that file tools and commands both see. The caller disposes of its `copy`. */
  fork(options?: Pick<ForkOptions, 'untracked' | 'copy' | 'signal'>): Promise<Workspace & { copy: Fork }>;
}

export async function openWorkspace(context: RunContext, root: string): Promise<Workspace> {
  return workspaceAt(context, root, await logFiles(context, openGit(root, context.env, context.gitLimits)));
}

function workspaceAt(context: RunContext, root: string, logs: string[], copy?: Fork, origin?: Git): Workspace {
  const { env, folder, checkout, config, options } = context;
  const git = openGit(root, env, context.gitLimits);
  // What the runner, its caller and its hooks write is no part of the agent's work.
  const [dir, ...files] = [folder.dir, folder.planFile, folder.approvalFile, ...logs].map((one) =>
    inside(checkout, one),
  );
  const isOwn = (file: string): boolean => files.includes(file) || (dir !== undefined && file.startsWith(`${dir}/`));

  const fork: Workspace['fork'] = async (how) => {
    const [{ createFork }, { level }] = await Promise.all([import('../sandbox/fork.ts'), probeFor(context)]);
    const rules = { level, env: options.env, policy: config.policy, hidden: hiddenFiles(context) };
    const made = await createFork(copy ?? root, { ...rules, ...how });
    return { ...workspaceAt(context, made.root, logs, made, origin ?? git), copy: made };
  };
  return { root, git, logs, copy, fork, trees: openTrees(git, folder.objects, isOwn, origin) };
}
