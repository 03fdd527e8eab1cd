import fs from 'node:fs';
import { fileGrant, readApprovalFile } from '../../approval/file.ts';
import { livePlanIn } from '../../approval/machine.ts';
import { standingGrant } from '../../approval/standing.ts';
import type { Grant, Phase, State } from '../../approval/state.ts';
import { sha256 } from '../../core/digest.ts';
import { isOutcome, type Outcome, refused } from '../../core/result.ts';
import { someOf } from '../../core/wording.ts';
import type { Snapshot } from '../../git/trees.ts';
import type { Plan } from '../../plan/plan.ts';
import { staleness } from '../planning/basis.ts';
import type { Project } from '../session/project.ts';
import { savePlan } from '../session/run-folder.ts';
import type { Session } from '../session/session.ts';
import { type ChangeSet, locateWork, patchOf } from './work.ts';

/** A plan that may be acted on, here and now. */
export interface ApprovedPlan {
  state: State;
  plan: Plan;
  grant: Grant;
  /** The working tree as it is. */
  now: Snapshot;
  /** The saved work, if any, against that. */
  span: ChangeSet;
}

/** From here on the session's events and files are about this plan. */
export function follow(session: Session, plan: Plan): void {
  savePlan(session.folder, plan);
  if (session.events.some((event) => 'plan_id' in event && event.plan_id === plan.id)) return;
  session.emit({ type: 'plan_loaded', plan_id: plan.id, revision: plan.revision });
}

/** The plan's approval, checked at its source: the policy, the thread, or the file and its signatures. */
export async function grantOf(project: Project, state: State, plan: Plan): Promise<Grant | Outcome> {
  const { config, thread, folder } = project;
  const standing = standingGrant(plan, config.policy, project.now());
  if (standing) return standing;
  if (thread) return thread.grant(plan);

  const file = await readApprovalFile(folder.approvalFile);
  const approvals = [...state.approvals, ...(file?.plan_id === plan.id ? file.approvals : [])];
  if (approvals.length > 0) return fileGrant(plan.id, approvals, config.policy, project.env);
  const other = file && file.plan_id !== plan.id ? ` ${folder.approvalFile} is for another plan, ${file.plan_id}.` : '';
  const next =
    plan.question && !plan.amendment
      ? 'Answer its question with `runner reject --feedback`.'
      : `Approve it with: ${plan.approve_with} ${plan.id}`;
  return refused('missing', `Revision ${plan.revision} has no approval.${other} ${next}`);
}

/** The work that an approver saw is bound by the plan. Later work is bound by nothing, and is judged by the final diff. */
function isWhole({ phase, approved_work, work }: State, plan: Plan): boolean {
  const named = phase === 'proposed' ? [approved_work, work] : [approved_work];
  return named.every((one) => (one && sha256(patchOf(one))) === plan.work?.digest);
}

/** Every reason not to act, in the order in which a person would want to hear them. Changes nothing. */
export async function admit(session: Session, state: State, phases: Phase[]): Promise<ApprovedPlan | Outcome> {
  const { options, folder } = session;
  if (options.planFile !== undefined && !fs.existsSync(folder.planFile)) {
    return refused('missing', `There is no plan at ${folder.planFile}. Check --plan-file.`);
  }
  const plan = livePlanIn(state, undefined, phases, session.now());
  if (isOutcome(plan)) return plan;
  follow(session, plan);
  if (!isWhole(state, plan)) {
    return refused(
      'tampered',
      'The saved work is not the work that the plan names. A plan file with saved work needs its changes.patch beside it.',
    );
  }

  const now = await session.trees.snapshot();
  const span = await locateWork(session, now, state.work);
  if (!span) {
    const files = someOf(state.work?.files ?? []);
    return refused(
      'stale',
      `The plan is stale: its saved work no longer applies to ${files}. Make a new one with \`runner plan\`.`,
    );
  }
  const grant = (await staleness(session, plan, span)) ?? (await grantOf(session, state, plan));
  return isOutcome(grant) ? grant : { state, plan, grant, now, span };
}
