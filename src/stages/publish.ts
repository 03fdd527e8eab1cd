import { planIn } from '../approval/machine.ts';
import type { State } from '../approval/state.ts';
import { sha256 } from '../core/digest.ts';
import { failed, invalid, isOutcome, type Outcome, outcomeOf, refused } from '../core/result.ts';
import { NO_ACCESS } from '../forge/github/access.ts';
import { onForge } from '../forge/github/thread.ts';
import { writeAtomic } from '../os/files.ts';
import { code, prose } from '../plan/markdown.ts';
import { type Delivery, type Pushed, pushResult } from '../publishing/branch.ts';
import { subjectOf } from '../publishing/commit.ts';
import { forgeOf } from '../publishing/forge.ts';
import { follow, grantOf } from './acting/admit.ts';
import { patchOf } from './acting/work.ts';
import { commandLine } from './planning/propose.ts';
import type { Session } from './session/session.ts';
import { advance, readState } from './session/state.ts';

export { awaitsMerge } from '../publishing/merged.ts';
export { checkPublishing } from '../publishing/preflight.ts';

const MAX_REPORT = 60_000;

/** The store says that an approved act succeeded. All of that which has a source is checked there. */
async function deliveryOf(session: Session, state: State): Promise<Delivery | Outcome> {
  const plan = planIn(state, undefined, ['done', 'published']);
  if (isOutcome(plan)) return plan;
  follow(session, plan);
  const { acted, work } = state;
  if (acted?.status !== 'succeeded' || !work?.patch)
    return { status: 'no_changes', summary: 'The act changed nothing.' };
  if (plan.publish === 'none') {
    return invalid('The approved plan says that nothing is pushed. Set `publish` in the task, and plan again.');
  }
  const grant = await grantOf(session, state, plan);
  if (isOutcome(grant)) return grant;
  const patch = patchOf(work);
  if (sha256(patch) !== work.digest)
    return refused('tampered', 'The saved patch is damaged. Make a new plan with `runner plan`.');
  writeAtomic(session.folder.patch, patch);
  return { plan, grant, patch };
}

function descriptionOf({ thread }: Session, { acted }: State, { plan, grant }: Delivery, { base }: Pushed): string {
  const { issue, own } = onForge(thread) ?? {};
  const approver =
    grant.via === 'standing' ? `the standing approval ${code(grant.rule ?? '')}` : grant.by.map(code).join(', ');
  const planned = plan.basis.commit;
  const lead = [
    issue && `${own ? 'From' : 'Closes'} #${issue.number}.`,
    `Plan ${code(plan.id)}, approved by ${approver}.`,
    base && base !== planned && `It was made on ${code(planned.slice(0, 12))}, and the base has moved since.`,
    Object.keys(plan.basis.uncommitted).length > 0 && 'It was made beside uncommitted changes, which are not here.',
  ];
  return `${lead.filter(Boolean).join(' ')}\n\n${acted?.report?.slice(0, MAX_REPORT) ?? prose(plan.summary)}`;
}

async function deliver(session: Session, state: State, delivery: Delivery): Promise<Outcome> {
  const { plan } = delivery;
  const forge = plan.publish === 'pull_request' ? await forgeOf(session) : undefined;
  if (plan.publish === 'pull_request' && !forge)
    return failed('publish', `A pull request needs GitHub's API. ${NO_ACCESS}`);

  const pushed = await pushResult(session, delivery);
  const { into, ...publication } = pushed;
  const text = {
    title: subjectOf(plan.summary),
    body: session.redactor.text(descriptionOf(session, state, delivery, pushed)),
  };
  const pull = into ? await forge?.propose(pushed.branch, into, text) : onForge(session.thread)?.issue?.pull;
  await advance(session, { type: 'publish', id: plan.id, publication: { ...publication, pr_url: pull?.url } });
  session.emit({ type: 'published', branch: pushed.branch, commit: pushed.commit, pr_url: pull?.url });
  const summary = `Pushed ${pushed.commit.slice(0, 12)} to ${pushed.branch}${pull ? `: ${pull.url}` : '.'}`;
  return { status: 'succeeded', summary };
}

/** Commits the saved patch and opens or updates its pull request. It runs no model and none of the repository's code. */
export async function publishStep(session: Session): Promise<Outcome> {
  if (onForge(session.thread)?.readOnly) return { status: 'succeeded', summary: 'The result awaits the publish job.' };
  const state = await readState(session);
  const delivery = await deliveryOf(session, state);
  if (isOutcome(delivery)) return delivery;
  if (state.phase === 'published' && state.publication) {
    const { branch, commit, pr_url } = state.publication;
    session.emit({ type: 'published', branch, commit, pr_url });
    return { status: 'no_changes', summary: `This result has been published already: ${pr_url ?? branch}` };
  }
  const outcome = await deliver(session, state, delivery).catch(outcomeOf);
  if (outcome.reason !== 'publish') return outcome;
  const again = commandLine(session, session.thread ? 'retry' : 'publish');
  return {
    ...outcome,
    summary: `${outcome.summary}\nThe patch is kept: \`${again}\` tries again, with no model call.`,
  };
}
