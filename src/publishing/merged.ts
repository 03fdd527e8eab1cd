import type { State } from '../approval/state.ts';
import { currentPlan } from '../approval/state.ts';
import { patchOf } from '../changes/saved-patch.ts';
import type { Git } from '../git/git.ts';
import type { RunContext } from '../runtime/context.ts';
import { patched } from './commit.ts';
import { forgeOf } from './forge.ts';
import { baseBranchOf, HISTORY, openRemote } from './remote.ts';

/** Git's digest of each change in `patches`, which ignores where in a file the change lies. */
const patchIds = async (git: Git, patches: Buffer): Promise<string[]> =>
  patches.length === 0 ? [] : ((await git.run(['patch-id', '--stable'], { input: patches })).match(/^\w+/gm) ?? []);

/** A squash merge keeps no commit, so this looks for the plan's id, for the change as it stands, or for it in the past. */
async function holds(git: Git, base: string, id: string, patch: Buffer): Promise<boolean> {
  if ((await git.run(['log', `-${HISTORY}`, '--format=%B', base])).includes(id)) return true;
  if (await patched(git, base, patch, '--reverse')) return true;
  const commits = await git.run(['rev-list', `-${HISTORY}`, '--no-merges', base]);
  const past = await git.bytes(['diff-tree', '--stdin', '-r', '-p', '-M', '--binary', '--full-index'], {
    input: commits,
  });
  const [ours = ''] = await patchIds(git, patch);
  return (await patchIds(git, past)).includes(ours);
}

/** Whether the last published result is still open. Without a token, git alone must tell. */
export async function awaitsMerge(context: RunContext, git: Git, state: State): Promise<boolean> {
  const { publication, work } = state;
  const plan = currentPlan(state);
  if (!publication || !plan || !work || context.thread?.issue?.pull) return false;
  const forge = publication.pr_url ? await forgeOf(context, git) : undefined;
  if (forge) return (await forge.openPullFrom(publication.branch)) !== undefined;

  const remote = openRemote(git);
  if (!(await remote.tip(publication.branch))) return false;
  const base = await remote.fetchBranch(await baseBranchOf(context), HISTORY);
  return !base || !(await holds(git, base, plan.id, patchOf(work)));
}
