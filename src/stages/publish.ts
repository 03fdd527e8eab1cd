import { planIn } from '../approval/machine.ts';
import type { State } from '../approval/state.ts';
import { patchOf } from '../changes/saved-patch.ts';
import { sha256 } from '../core/digest.ts';
import { invalid, isOutcome, type Outcome, outcomeOf, refused } from '../core/result.ts';
import { writeAtomic } from '../os/files.ts';
import { recordPublication } from '../publishing/attestation.ts';
import type { ApprovedPatch } from '../publishing/branch.ts';
import { pushResult } from '../publishing/branch.ts';
import { subjectOf } from '../publishing/commit.ts';
import { descriptionOf } from '../publishing/description.ts';
import { forgeOf, noForge } from '../publishing/forge.ts';
import { openPullRequest } from '../publishing/pull-request.ts';
import { grantOf } from '../revisions/grant.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';
import { latestTrail } from '../runtime/trail-link.ts';

/** Commits the saved patch and opens or updates its pull request. It runs no model and none of the repository's code. */
export async function publish(run: Run): Promise<Outcome> {
  const { context, taskState } = run;
  if (context.thread?.readOnly) return { status: 'succeeded', summary: 'The result awaits the publish job.' };
  const state = await taskState.current();
  if (isOutcome(state)) return state;
  const approved = await approvedPatch(context, state);
  if (isOutcome(approved)) return approved;
  if (state.phase === 'published' && state.publication) {
    const { branch, pr_url } = state.publication;
    recordPublication(context, state, approved, state.publication);
    return { status: 'no_changes', summary: `This result has been published already: ${pr_url ?? branch}` };
  }
  const outcome = await pushAndPropose(run, state, approved).catch(outcomeOf);
  if (outcome.reason !== 'publish') return outcome;
  const again = commandLine(context, context.thread ? 'retry' : 'publish');
  return {
    ...outcome,
    summary: `${outcome.summary}\nThe patch is kept: \`${again}\` tries again, with no model call.`,
  };
}

/** The store says that an approved act succeeded. The approval and the patch are checked again. */
async function approvedPatch(context: RunContext, state: State): Promise<ApprovedPatch | Outcome> {
  const plan = planIn(state, undefined, ['done', 'published']);
  if (isOutcome(plan)) return plan;
  loadPlan(context, plan);
  const { acted, work } = state;
  if (acted?.status !== 'succeeded' || !work?.patch)
    return { status: 'no_changes', summary: 'The act changed nothing.' };
  if (plan.publish === 'none') {
    return invalid('The approved plan says that nothing is pushed. Set `publish` in the task, and plan again.');
  }
  const grant = await grantOf(context, state, plan);
  if (isOutcome(grant)) return grant;
  const patch = patchOf(work);
  if (sha256(patch) !== work.digest) {
    return refused('tampered', 'The saved patch is damaged. Make a new plan with `runner plan`.');
  }
  writeAtomic(context.folder.patch, patch);
  return { plan, grant, patch, checked_on: acted.checked_on, lfs: work.lfs, audit_digest: latestTrail(context) };
}

async function pushAndPropose(
  { context, workspace, taskState }: Run,
  state: State,
  approved: ApprovedPatch,
): Promise<Outcome> {
  const { plan } = approved;
  const forge = plan.publish === 'pull_request' ? await forgeOf(context, workspace.git) : undefined;
  if (plan.publish === 'pull_request' && !forge) return noForge(context);

  const pushed = await pushResult(context, workspace, approved);
  if (isOutcome(pushed)) return pushed;
  const { into, branch, commit, base } = pushed;
  const text = {
    title: subjectOf(plan.summary),
    body: context.redactor.text(descriptionOf(context, state, approved, pushed)),
  };
  const opened = into && forge ? await openPullRequest(context, forge, { branch, into }, text) : undefined;
  const pr_url = (opened ?? context.thread?.issue?.pull)?.url;
  const publication = { branch, commit, base, pr_url, audit_digest: approved.audit_digest };
  const recorded = await taskState.advance({
    type: 'publish',
    id: plan.id,
    publication: { ...publication, revision: plan.revision },
  });
  if (isOutcome(recorded)) return recorded;
  recordPublication(context, state, approved, publication);
  if (pushed.byRival) return { status: 'waiting', summary: `Another run has just pushed this result to ${branch}.` };
  return { status: 'succeeded', summary: `Pushed ${commit.slice(0, 12)} to ${branch}${pr_url ? `: ${pr_url}` : '.'}` };
}
