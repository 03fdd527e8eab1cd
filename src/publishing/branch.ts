import type { Grant, Publication } from '../approval/state.ts';
import { sha256 } from '../core/digest.ts';
import { failed, refused, StageError } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { onForge } from '../forge/github/thread.ts';
import { scopeOf } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { mayChange } from '../stages/acting/bounds.ts';
import { workOf } from '../stages/acting/work.ts';
import type { Session } from '../stages/session/session.ts';
import { acting, placeOf } from '../stages/session/situation.ts';
import { refPart } from '../store/git.ts';
import { commitTree, joinBranch, ownCommit, patched, subjectOf } from './commit.ts';
import { baseBranchOf, HISTORY, openRemote } from './remote.ts';

/** A patch whose plan and approval have been checked again. */
export interface Delivery {
  plan: Plan;
  grant: Grant;
  patch: Buffer;
}

/** `into` is the branch that a pull request would be merged into. A push to a pull request has none. */
export type Pushed = Publication & { into?: string };

const stale = (cause: string): StageError =>
  new StageError(refused('stale', `The result is stale: ${cause}. Make a new plan with \`runner plan\`.`));

const outOfScope = (what: string): StageError =>
  new StageError(
    failed('out_of_scope', `The saved patch ${what}. Nothing was pushed. Make a new plan with \`runner plan\`.`),
  );

/** The stable branch's name after `runner/`. */
function keyOf({ thread, config }: Session): string {
  const { issue, own } = onForge(thread) ?? {};
  return `${refPart(config.task.name)}${issue && !own ? `-${issue.number}` : ''}`;
}

const resultTrailers = ({ plan, patch }: Delivery): string[] => [
  `Runner-Plan: ${plan.id}`,
  `Runner-Patch: ${sha256(patch)}`,
];
const taskTrailer = (session: Session): string => `Runner-Task: "${keyOf(session)}"`;

function messageOf(session: Session, delivery: Delivery, subject: string): string {
  const { grant } = delivery;
  const approvers = grant.via === 'standing' ? [`standing approval ${grant.rule}`] : grant.by;
  const trailers = approvers.map((name) => `Approved-by: ${name.replace(/\s+/g, ' ')}`);
  return `${[subject, '', taskTrailer(session), ...resultTrailers(delivery), ...trailers].join('\n')}\n`;
}

/** The patch as one commit on `parent`. What it touches is read from the tree that it gives, not from the store. */
async function commitOn(session: Session, delivery: Delivery, parent: string, branch: string): Promise<string> {
  const { git, trees } = session;
  const { plan, grant, patch } = delivery;
  const tree = await patched(git, parent, patch);
  if (!tree) throw stale(`its patch does not apply to ${branch} on the remote`);
  const situation = acting(await placeOf(session), { ...scopeOf(plan), trust: grant.trust });
  const changes = await trees.changes(parent, tree);
  const allowed = changes.filter((change) => mayChange(session, situation, change)).map(({ path }) => path);
  // Git is asked again because the runner's own files never show among the changes.
  const files = (await git.run(['diff-tree', '-r', '-z', '--name-only', '--no-renames', parent, tree])).split('\0');
  const strays = files.filter((file) => file && !allowed.includes(file));
  if (strays.length > 0) throw outOfScope(`changes files that the plan does not allow: ${someOf(strays)}`);
  const { lines } = await workOf(session, { baseline: { commit: parent, tree: parent }, tree }, '');
  if (lines > (grant.diff_lines ?? lines))
    throw outOfScope(`is larger than the standing approval ${grant.rule} allows`);
  if (session.redactor.holdsSecret(patch.toString())) throw outOfScope('holds a secret');
  session.emit({ type: 'patch', digest: sha256(patch), files: allowed });
  return commitTree(git, tree, [parent], messageOf(session, delivery, subjectOf(plan.summary)));
}

/** Pushes the result to the thread's pull request, or else to the task's stable branch. A second try finds it there. */
export async function pushResult(session: Session, delivery: Delivery): Promise<Pushed> {
  const { git, thread } = session;
  const { plan } = delivery;
  const pull = onForge(thread)?.issue?.pull;
  if (pull?.fork)
    throw new StageError(
      failed('publish', "The runner never pushes to a fork. Apply the run's changes.patch by hand."),
    );
  const remote = openRemote(git);
  const branch = pull?.head.branch ?? `runner/${keyOf(session)}`;
  const into = pull ? undefined : await baseBranchOf(session);
  const tip = await remote.fetchBranch(branch, HISTORY);
  const pushed = tip && (await ownCommit(git, tip, ...resultTrailers(delivery)));
  if (pushed) return { branch, commit: pushed, into };

  const base = into ? await remote.fetchBranch(into) : tip;
  if (!base) throw stale(`the branch ${into ?? branch} is not on the remote`);
  if (pull && base !== plan.basis.commit) throw stale('somebody has pushed to the pull request');
  const result = await commitOn(session, delivery, base, into ?? branch);
  const message = messageOf(session, delivery, 'Replace the earlier result');
  const commit =
    tip && !pull ? await joinBranch(git, { branch, tip, trailer: taskTrailer(session) }, result, message) : result;
  await remote.push(commit, branch);
  return { branch, commit, base, into };
}
