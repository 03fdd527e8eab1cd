import { approvedScope } from '../approval/standing.ts';
import type { Grant, Publication } from '../approval/state.ts';
import { findIn } from '../changes/patch-text.ts';
import { linesChanged } from '../changes/saved-patch.ts';
import { mayChange } from '../changes/scope.ts';
import { sha256 } from '../core/digest.ts';
import type { Outcome } from '../core/result.ts';
import { failed, refused } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { approversOf } from '../events/provenance.ts';
import type { LfsContent } from '../git/lfs.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext, workspaceRules } from '../runtime/gate-context.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { type CommitText, commitTree, joinBranch, ownCommit, patched, subjectOf } from './commit.ts';
import { deliver } from './deliver.ts';
import { uploadLfs } from './lfs.ts';
import { branchInTheWay, branchKey } from './obstacles.ts';
import { baseBranchOf, HISTORY, openRemote } from './remote.ts';
import { whyNotOnto } from './target.ts';

/** A patch whose plan and approval have been checked again. */
export interface ApprovedPatch {
  plan: Plan;
  grant: Grant;
  patch: Buffer;
  checked_on?: string;
  /** Of the latest audit trail. */
  audit_digest?: string;
  lfs?: LfsContent;
}

/** `into` is the branch that a pull request would be merged into. A push to a pull request has none. */
export type Pushed = Publication & { into?: string; byRival?: boolean };

const stale = (cause: string): Outcome =>
  refused('stale', `The result is stale: ${cause}. Make a new plan with \`runner plan\`.`);

const outOfScope = (what: string): Outcome =>
  failed('out_of_scope', `The saved patch ${what}. Nothing was pushed. Make a new plan with \`runner plan\`.`);

const resultTrailers = ({ plan, patch }: ApprovedPatch): string[] => [
  `Runner-Plan: ${plan.id}`,
  `Runner-Patch: ${sha256(patch)}`,
];
const taskTrailer = (context: RunContext): string => `Runner-Task: "${branchKey(context)}"`;

function textOf(context: RunContext, approved: ApprovedPatch, subject: string): CommitText {
  const { grant, audit_digest } = approved;
  const trailers = approversOf(grant).map((name) => `Approved-by: ${name.replace(/\s+/g, ' ')}`);
  if (audit_digest) trailers.unshift(`Runner-Trail: ${audit_digest}`);
  const { author, verified } = context.config.task.commit ?? {};
  // GitHub signs only a commit of which it chooses the author.
  if (author && verified) trailers.push(`Co-authored-by: ${author}`);
  const lines = [subject, '', taskTrailer(context), ...resultTrailers(approved), ...trailers];
  return { message: `${lines.join('\n')}\n`, author };
}

/** Why `tree` may not be pushed onto `parent`. What it touches is read from the tree, not from the store. */
async function objection(
  context: RunContext,
  workspace: Workspace,
  { plan, grant, patch }: ApprovedPatch,
  { parent, tree }: { parent: string; tree: string },
): Promise<Outcome | undefined> {
  const { git, trees } = workspace;
  const gate = actContext(await workspaceRules(context, workspace), approvedScope(plan, grant, context.config.policy));
  const changes = await trees.changes(parent, tree);
  const allowed = changes.filter((change) => mayChange(context, gate, change)).map(({ path }) => path);
  // Git is asked again because the runner's own files never show among the changes.
  const files = (await git.run(['diff-tree', '-r', '-z', '--name-only', '--no-renames', parent, tree])).split('\0');
  const outside = files.filter((file) => file && !allowed.includes(file));
  if (outside.length > 0) return outOfScope(`changes files that the plan does not allow: ${someOf(outside)}`);
  const lines = await linesChanged(trees, parent, tree, patch);
  if (lines > (grant.diff_lines ?? lines))
    return outOfScope(`is larger than the standing approval ${grant.rule} allows`);
  const secrets = await trees.notCommitted(parent, findIn(patch, context.redactor.secretsIn));
  if (secrets.length > 0) return outOfScope('holds a secret');
  context.emit({ type: 'patch', digest: sha256(patch), files: allowed });
  return undefined;
}

/** Pushes the result to the thread's pull request, or else to the task's stable branch. A second try finds it there. */
export async function pushResult(
  context: RunContext,
  workspace: Workspace,
  approved: ApprovedPatch,
): Promise<Pushed | Outcome> {
  const { git } = workspace;
  const { plan, patch } = approved;
  const pull = context.thread?.issue?.pull;
  if (pull?.fork) return failed('publish', "The runner never pushes to a fork. Apply the run's changes.patch by hand.");
  const remote = openRemote(git);
  const branch = pull?.head.branch ?? `runner/${branchKey(context)}`;
  const into = pull ? undefined : await baseBranchOf(context);
  const tip = await remote.fetchBranch(branch, HISTORY);
  const pushed = tip && (await ownCommit(git, tip, ...resultTrailers(approved)));
  if (pushed) return { branch, commit: pushed, into };
  const obstacle = await branchInTheWay(remote, branch);
  if (obstacle) return obstacle;

  const base = into ? await remote.fetchBranch(into) : tip;
  if (!base) return stale(`the branch ${into ?? branch} is not on the remote`);
  if (pull && base !== plan.basis.commit) return stale('somebody has pushed to the pull request');
  const misplaced = await whyNotOnto(workspace, approved, { branch: into ?? branch, commit: base });
  if (misplaced) return stale(misplaced);
  const tree = await patched(git, base, patch);
  if (!tree) return stale(`its patch does not apply to ${into ?? branch} on the remote`);
  const refusal =
    (await objection(context, workspace, approved, { parent: base, tree })) ??
    (await uploadLfs(workspace, await workspace.trees.changes(base, tree), approved.lfs));
  if (refusal) return refusal;

  const result = await commitTree(git, tree, [base], textOf(context, approved, subjectOf(plan.summary)));
  const text = textOf(context, approved, 'Replace the earlier result');
  const commit = tip && !pull ? await joinBranch(git, { tip, trailer: taskTrailer(context) }, result, text) : result;
  if (!commit) {
    const cause = `The branch ${branch} has commits that are not the runner's and do not fit the new result.`;
    return failed('publish', `${cause} Merge or delete the branch.`);
  }
  try {
    return { branch, commit: await deliver(context, workspace, { branch, tip, base, result, commit }), base, into };
  } catch (error) {
    // A rival may have pushed the same result a moment ago.
    const now = await openRemote(git)
      .fetchBranch(branch, HISTORY)
      .catch(() => undefined);
    const found = now && (await ownCommit(git, now, ...resultTrailers(approved)));
    if (!found) throw error;
    return { branch, commit: found, base, into, byRival: true };
  }
}
