import fs from 'node:fs';
import path from 'node:path';
import { digestOf, sha256 } from '../../core/digest.ts';
import { type Outcome, refused } from '../../core/result.ts';
import { someOf } from '../../core/wording.ts';
import { isSecret } from '../../gate/secrets.ts';
import { gitSettings } from '../../git/settings.ts';
import { ABSENT, type Snapshot } from '../../git/trees.ts';
import { inside, realPath } from '../../os/files.ts';
import { differences, relevantFiles, repositoryOf, treeDigest } from '../../plan/basis.ts';
import type { Basis, Plan } from '../../plan/plan.ts';
import type { ChangeSet } from '../acting/work.ts';
import type { Project } from '../session/project.ts';
import type { Session } from '../session/session.ts';

const MAX_INSTRUCTIONS = 32 * 1024;

/** AGENTS.md, else CLAUDE.md. A pull request's own copy is not the owner's word, so there they come from the checkout. */
export function instructionsOf({ thread, checkout, workspace, config }: Project): string {
  const root = thread?.pinned ? checkout : workspace;
  const place = { policy: config.policy, workspace: root, home: root };
  // A link could name any file on the machine, and the text goes to the model.
  const file = ['AGENTS.md', 'CLAUDE.md']
    .map((name) => realPath(path.join(root, name)))
    .find((one) => inside(root, one) && !isSecret(one, place) && fs.statSync(one, { throwIfNoEntry: false })?.isFile());
  return file ? fs.readFileSync(file).subarray(0, MAX_INSTRUCTIONS).toString().replaceAll('\r\n', '\n') : '';
}

async function identity(project: Project): Promise<Pick<Basis, 'repository' | 'task' | 'policy' | 'instructions'>> {
  const { remote } = await gitSettings(project.git);
  return { repository: repositoryOf(remote), ...project.config.digests, instructions: sha256(instructionsOf(project)) };
}

async function uncommittedIn({ trees }: Project, { commit, tree }: Snapshot): Promise<Basis['uncommitted']> {
  const changes = commit ? await trees.changes(commit, tree) : [];
  return Object.fromEntries(changes.map(({ path, after }) => [path, after.mode === ABSENT ? 'deleted' : after.blob]));
}

/** `read` is relative to the workspace. Files that git ignores have no hash, so they are left out. */
export async function basisOf(project: Project, at: Snapshot, read: string[], paths: string[]): Promise<Basis> {
  const [blobs, uncommitted, made] = await Promise.all([
    project.trees.list(at.tree),
    uncommittedIn(project, at),
    identity(project),
  ]);
  const known = [...new Set(read)].filter((file) => blobs.has(file)).sort();
  const files = relevantFiles(blobs, known, paths);
  return {
    ...made,
    commit: at.commit,
    uncommitted,
    read: known,
    files,
    tree: treeDigest(blobs),
    pinned: project.thread?.pinned ?? false,
  };
}

/** What a tick compares to tell whether anything has changed since an act ended or a plan was closed. */
export const baseOf = ({ config }: Project, { commit }: Pick<Snapshot, 'commit'>): string =>
  digestOf([commit, config.digests, config.inputs]);

/** Whether the base moved only by the agent's own commits, or in that the plan or approval file was committed. */
async function movedInNameOnly(
  { git, trees, folder, checkout }: Project,
  basis: Basis,
  { baseline, head }: ChangeSet,
): Promise<boolean> {
  const records = [folder.planFile, folder.approvalFile].flatMap((file) => inside(checkout, file) ?? []);
  const explained =
    baseline.commit === head ||
    (records.length > 0 && (await git.run(['ls-tree', '--name-only', baseline.commit, '--', ...records])) !== '');
  return explained && treeDigest(await trees.list(baseline.tree)) === basis.tree;
}

async function changeInBase(project: Project, { basis, paths }: Plan, span: ChangeSet): Promise<string | undefined> {
  const at = span.baseline;
  if (at.commit !== basis.commit) {
    const exact = project.config.policy.some((layer) => layer.approvals.drift === 'none');
    const moved = `the base moved from ${basis.commit.slice(0, 12)} to ${at.commit.slice(0, 12)}`;
    if (basis.pinned) return moved;
    if (exact && !(await movedInNameOnly(project, basis, span))) return `${moved}, and the policy has drift: none`;
  } else if (at.commit && differences(basis.uncommitted, await uncommittedIn(project, at)).length === 0) {
    return undefined;
  }
  const changed = differences(basis.files, relevantFiles(await project.trees.list(at.tree), basis.read, paths));
  return changed.length > 0 ? `${someOf(changed)} changed` : undefined;
}

/** Why the plan no longer fits the repository as the span's baseline has it, if it does not. */
export async function staleness(session: Session, plan: Plan, span: ChangeSet): Promise<Outcome | undefined> {
  const { options, redactor } = session;
  const [now, base] = await Promise.all([identity(session), changeInBase(session, plan, span)]);
  const { repository } = plan.basis;
  const inputs = Object.entries(options.inputs ?? {}).filter(
    ([name, value]) => redactor.text(value) !== plan.inputs[name],
  );
  const causes = [
    ...(['task', 'policy', 'instructions'] as const).map((key) => now[key] !== plan.basis[key] && `the ${key} changed`),
    ...inputs.map(([name]) => `the input ${name} changed`),
    options.request && redactor.text(options.request) !== plan.request && 'the request changed',
    repository &&
      now.repository &&
      repository !== now.repository &&
      `it was made for ${repository}, not ${now.repository}`,
    base,
  ].filter(Boolean);
  if (causes.length === 0) return undefined;
  const flags = now.policy === plan.basis.policy ? '' : ' (--policy, --yes and REQUIRE_*_CONFIRMATION count as policy)';
  return refused('stale', `The plan is stale: ${causes.join('; ')}${flags}. Make a new one with \`runner plan\`.`);
}
