import type { ChangeSet } from '../changes/saved-patch.ts';
import { digestOf, sha256 } from '../core/digest.ts';
import { type Outcome, refused } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { gitSettings } from '../git/settings.ts';
import { ABSENT, type Snapshot, type Trees } from '../git/trees.ts';
import { inside } from '../os/files.ts';
import { differences, relevantFiles, repositoryOf, treeDigest } from '../plan/basis.ts';
import { isTestFile } from '../plan/diff-risks.ts';
import type { Basis, Plan } from '../plan/plan.ts';
import { scriptsOf } from '../plan/risks.ts';
import type { RunContext } from '../runtime/context.ts';
import { instructionsOf } from '../runtime/instructions.ts';
import type { Workspace } from '../runtime/workspace.ts';

type BasisIdentity = Pick<Basis, 'repository' | 'task' | 'policy' | 'instructions'>;

async function identity(context: RunContext, { git, root }: Workspace): Promise<BasisIdentity> {
  const repository = repositoryOf((await gitSettings(git)).remote);
  return { repository, ...context.config.digests, instructions: sha256(instructionsOf(context, root)) };
}

async function uncommittedIn(trees: Trees, { commit, tree }: Snapshot): Promise<Basis['uncommitted']> {
  const changes = commit ? await trees.changes(commit, tree) : [];
  return Object.fromEntries(changes.map(({ path, after }) => [path, after.mode === ABSENT ? 'deleted' : after.blob]));
}

/** `read` is relative to the workspace. Files that git ignores have no hash, so they are left out. */
export async function basisOf(
  context: RunContext,
  workspace: Workspace,
  { at, read, paths }: { at: Snapshot; read: string[]; paths: string[] },
): Promise<Basis> {
  const [blobs, uncommitted, made] = await Promise.all([
    workspace.trees.list(at.tree),
    uncommittedIn(workspace.trees, at),
    identity(context, workspace),
  ]);
  const known = [...new Set(read)].filter((file) => blobs.has(file)).sort();
  const files = relevantFiles(blobs, known, paths);
  const pinned = context.thread?.pinned ?? false;
  return { ...made, commit: at.commit, uncommitted, read: known, files, tree: treeDigest(blobs), pinned };
}

/** What a tick compares to tell whether anything has changed since an act ended or a plan was closed. */
export const baseDigest = ({ config }: RunContext, commit: string): string =>
  digestOf([commit, config.digests, config.inputs]);

/** Whether the base moved only by the agent's own commits, or in that the plan or approval file was committed. */
async function hasSameFiles(
  { folder, checkout }: RunContext,
  { git, trees }: Workspace,
  basis: Basis,
  { baseline, head }: ChangeSet,
): Promise<boolean> {
  const records = [folder.planFile, folder.approvalFile].flatMap((file) => inside(checkout, file) ?? []);
  const explained =
    baseline.commit === head ||
    (records.length > 0 && (await git.run(['ls-tree', '--name-only', baseline.commit, '--', ...records])) !== '');
  return explained && treeDigest(await trees.list(baseline.tree)) === basis.tree;
}

async function changeInBase(
  context: RunContext,
  workspace: Workspace,
  { basis, paths, checks }: Plan,
  changes: ChangeSet,
): Promise<string | undefined> {
  const { trees } = workspace;
  const at = changes.baseline;
  if (at.commit !== basis.commit) {
    const exact = context.config.policy.some((layer) => layer.approvals.drift === 'none');
    const moved = `the base moved from ${basis.commit.slice(0, 12)} to ${at.commit.slice(0, 12)}`;
    if (basis.pinned) return moved;
    if (exact && !(await hasSameFiles(context, workspace, basis, changes)))
      return `${moved}, and the policy has drift: none`;
  }
  const edited = differences(basis.uncommitted, await uncommittedIn(trees, at));
  if (at.commit && at.commit === basis.commit && edited.length === 0) return undefined;
  // What the checks run must not be changed where nobody reviews it.
  const scripts = checks.flatMap((check) => scriptsOf(check));
  const unreviewed = edited.filter(
    (file) => !(file in basis.uncommitted) && (scripts.includes(file) || isTestFile(file)),
  );
  const relevant = differences(basis.files, relevantFiles(await trees.list(at.tree), basis.read, paths));
  const changed = [...new Set([...relevant, ...unreviewed])];
  return changed.length > 0 ? `${someOf(changed)} changed` : undefined;
}

/** Why the plan no longer fits the repository as the change set's baseline has it, if it does not. */
export async function staleness(
  context: RunContext,
  workspace: Workspace,
  plan: Plan,
  changes: ChangeSet,
): Promise<Outcome | undefined> {
  const { options, redactor } = context;
  const [now, base] = await Promise.all([
    identity(context, workspace),
    changeInBase(context, workspace, plan, changes),
  ]);
  const { repository } = plan.basis;
  const inputs = Object.entries(options.inputs ?? {}).filter(
    ([name, value]) => redactor.text(value) !== plan.inputs[name],
  );
  const elsewhere = repository && now.repository && repository !== now.repository;
  const causes = [
    ...(['task', 'policy', 'instructions'] as const).map((key) => now[key] !== plan.basis[key] && `the ${key} changed`),
    ...inputs.map(([name]) => `the input ${name} changed`),
    options.request && redactor.text(options.request) !== plan.request && 'the request changed',
    elsewhere && `it was made for ${repository}, not ${now.repository}`,
    base,
  ].filter(Boolean);
  if (causes.length === 0) return undefined;
  const flags = now.policy === plan.basis.policy ? '' : ' (--policy, --yes and REQUIRE_*_CONFIRMATION count as policy)';
  return refused('stale', `The plan is stale: ${causes.join('; ')}${flags}. Make a new one with \`runner plan\`.`);
}
