import type { Target } from '../checks/tree-files.ts';
import { someOf } from '../core/wording.ts';
import { gitSettings } from '../git/settings.ts';
import type { Snapshot } from '../git/trees.ts';
import { differences, relevantFiles } from '../plan/basis.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { baseBranchOf, fetchBase, HISTORY, openRemote } from './remote.ts';

const publishes = ({ config, thread }: RunContext): boolean =>
  config.task.publish !== 'none' && thread?.publish !== 'none';

/** The branch that the task's result would be put on, if it publishes and the remote says. */
export async function targetBranch(context: RunContext, { git }: Workspace): Promise<string | undefined> {
  if (!publishes(context) || !(await gitSettings(git)).remote) return undefined;
  return context.thread?.issue?.pull?.head.branch ?? baseBranchOf(context).catch(() => undefined);
}

/** The commit that it would be put on. Where the remote does not answer that is HEAD, which `publish` then checks. */
export async function targetOf(
  context: RunContext,
  workspace: Workspace,
  { commit }: Snapshot,
): Promise<Target | undefined> {
  if (!publishes(context) || !commit) return undefined;
  // A worktree and a pull request's checkout are at that commit already.
  if (workspace.worktree || context.thread?.pinned || !(await gitSettings(workspace.git)).remote) return { commit };
  return fetchBase(context, workspace.git).catch(() => ({ commit }));
}

/** Why the patch may not go onto `commit` of `branch`: the plan named another, or the checks ran on what it lacks. */
export async function whyNotOnto(
  { git, trees }: Workspace,
  { plan, checked_on }: { plan: Plan; checked_on?: string },
  { branch, commit }: Required<Target>,
): Promise<string | undefined> {
  if (plan.target && plan.target !== branch) return `it was approved for ${plan.target}, not ${branch}`;
  if (plan.rehearsal) {
    const changed = differences(plan.basis.files, relevantFiles(await trees.list(commit), plan.basis.read, plan.paths));
    if (changed.length > 0) return `${someOf(changed)} changed on ${branch}`;
  }
  if (!checked_on || checked_on === commit) return undefined;
  await openRemote(git).fetch(commit, HISTORY);
  const contained = (await git.try(['merge-base', '--is-ancestor', checked_on, commit])) !== undefined;
  return contained
    ? undefined
    : `it was checked on ${checked_on.slice(0, 12)}, which ${branch} on the remote does not have`;
}
