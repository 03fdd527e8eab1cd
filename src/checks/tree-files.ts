import path from 'node:path';
import { type Outcome, refused } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { isSecret } from '../gate/secrets.ts';
import { GITLINK } from '../git/change.ts';
import { type Change, isNested, type Snapshot, type Trees } from '../git/trees.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import type { Workspace } from '../runtime/workspace.ts';

/** Where a patch will be published. */
export interface Target {
  /** Set if the commit was fetched from it. */
  branch?: string;
  commit: string;
}

/** `tree` with those files as they are after the changes. */
export const withChanges = (trees: Trees, tree: string, changes: Change[]): Promise<string> =>
  trees.revert(
    tree,
    changes.map((change) => ({ ...change, before: change.after })),
  );

/** A file's name as a snapshot keeps it. */
export const snapshotName = (file: string): string => Buffer.from(file).toString('latin1');

/**
 * Changes a fork's files in which `to` differs from `from`, which is by default the fork as it stands, with the
 * `untracked` files even if git ignores them. Secrets stay out.
 */
export async function moveFiles(
  { workspace: { trees, root }, rules }: ExecutionEnv,
  to: string,
  from?: string,
  untracked: string[] = [],
): Promise<Change[]> {
  const differing = from === undefined ? undefined : await trees.changes(from, to);
  if (differing?.length === 0) return [];
  const now = await trees.snapshot({ untracked: differing?.map((change) => snapshotName(change.path)) ?? untracked });
  const changes = (differing ?? (await trees.changes(now.tree, to))).filter(
    (change) => !isNested(change) && !isSecret(path.join(root, change.path), rules),
  );
  await trees.move(now.tree, await withChanges(trees, now.tree, changes));
  return changes;
}

/** As after a checkout, so that `git diff --exit-code` and `git ls-files` mean what they do in the project's CI. */
export async function stageFiles({ git }: Workspace, changes: Change[]): Promise<void> {
  const input = changes.map((change) => `${change.path}\0`).join('');
  if (input) await git.try(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
}

/** The target with the changes from `baseline` to `tree`. An `exact` change needs its files to be the same there. */
export async function onTarget(
  trees: Trees,
  { branch = 'the last commit', commit }: Target,
  { baseline, tree }: { baseline: Snapshot; tree: string },
  exact: boolean,
): Promise<{ tree: string } | Outcome> {
  if (commit === baseline.tree) return { tree };
  const [changes, drift] = await Promise.all([
    trees.changes(baseline.tree, tree),
    trees.changes(baseline.tree, commit),
  ]);
  const drifted = new Set(drift.map((change) => change.path));
  const both = changes.map((change) => change.path).filter((file) => drifted.has(file));
  // The clean tree has the checkout's submodules, so the checks would run on others than the target's.
  const submodules = drift.filter(({ after }) => after.mode === GITLINK).map((change) => change.path);
  if (submodules.length > 0) return differs(branch, submodules);
  if (both.length === 0) return { tree: await withChanges(trees, commit, changes) };
  const patched = !exact && (await trees.apply(commit, await trees.patch(baseline.tree, tree), 'forward'));
  return patched ? { tree: patched } : differs(branch, both);
}

function differs(branch: string, files: string[]): Outcome {
  const cause = `The change would be published on ${branch}, where ${someOf(files)} differs from the checkout.`;
  return refused('stale', `${cause} Commit and push what the checkout has, or pull what it lacks, and plan again.`);
}
