import { failed, type Outcome, StageError } from '../core/result.ts';
import type { ForgeCommits } from '../forge/forge.ts';
import { ABSENT, hasContent } from '../git/change.ts';
import { pushCommit } from '../git/transfer.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { forgeOf } from './forge.ts';
import { refusedByRemote } from './remote.ts';

export const NO_VERIFIED_COMMITS: Outcome = failed(
  'publish',
  "`commit.verified` needs GitHub's API and a token for it. Set GITHUB_TOKEN, or take the key out of the task.",
);

/** Has the forge make, and sign, a commit like the local one. `base` is a commit that the forge has. */
async function recreate(
  { git, trees }: Workspace,
  commits: ForgeCommits,
  { local, base, parents }: { local: string; base: string; parents: string[] },
): Promise<string> {
  const [tree, baseTree = ''] = (
    await git.use((client) => client.revparse([`${local}^{tree}`, `${base}^{tree}`]))
  ).split('\n');
  const files = (await trees.changes(base, local)).map(({ path, before, after }) =>
    after.mode === ABSENT
      ? { path, mode: before.mode }
      : {
          ...{ path, mode: after.mode, object: after.blob },
          content: hasContent(after) ? () => git.bytes(['cat-file', 'blob', after.blob]) : undefined,
        },
  );
  const object = await git.run(['cat-file', 'commit', local]);
  const made = await commits.create({ baseTree, files, parents, message: object.slice(object.indexOf('\n\n') + 2) });
  const problem =
    (made.tree !== tree &&
      `The commit that the forge made has the tree ${made.tree}, and the approved one is ${tree}.`) ||
    (!made.verified &&
      "The forge did not sign the commit. Use the job's own token or an App's: a person's gets no signature.");
  if (problem) throw new StageError(failed('publish', `${problem} No branch was moved.`));
  return made.commit;
}

/** Local commits: `result` is the patch on `base`, and `commit` is that, or its merge with the branch's `tip`. */
interface Delivery extends Record<'branch' | 'base' | 'result' | 'commit', string> {
  tip?: string;
}

/** Moves the branch, never by force, and gives its new commit. */
export async function deliver(context: RunContext, workspace: Workspace, delivery: Delivery): Promise<string> {
  const { branch, tip, base, result, commit } = delivery;
  if (!context.config.task.commit?.verified) {
    await pushCommit(workspace.git, commit, `refs/heads/${branch}`).catch(refusedByRemote);
    return commit;
  }
  const commits = (await forgeOf(context, workspace.git))?.commits;
  if (!commits) throw new StageError(NO_VERIFIED_COMMITS);
  let signed = await recreate(workspace, commits, { local: result, base, parents: [base] });
  if (tip && commit !== result)
    signed = await recreate(workspace, commits, { local: commit, base, parents: [tip, signed] });
  await commits.moveBranch(branch, signed, !tip);
  return signed;
}
