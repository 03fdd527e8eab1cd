import fs from 'node:fs';
import { livePlanIn } from '../approval/machine.ts';
import type { Grant, Lease, Phase, State } from '../approval/state.ts';
import { type ChangeSet, locatePatch, patchOf, snapshotWith } from '../changes/saved-patch.ts';
import { sha256 } from '../core/digest.ts';
import { isOutcome, type Outcome, refused } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { Snapshot } from '../git/trees.ts';
import { needsModel } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { newLease } from '../runtime/lease.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';
import { staleness } from './basis.ts';
import { grantOf } from './grant.ts';

/** A plan that may be acted on, here and now. */
export interface ApprovedPlan {
  state: State;
  plan: Plan;
  grant: Grant;
  /** The working tree as it is. */
  now: Snapshot;
  /** The saved work, if any, against that. */
  changes: ChangeSet;
}

/** The plan's digest binds the work that an approver saw. Later work is judged by the final diff instead. */
function hasPlannedWork({ phase, approved_work, work }: State, plan: Plan): boolean {
  const shown = plan.work?.patch === undefined ? [] : [{ patch: plan.work.patch }];
  const named = [approved_work, ...shown, ...(phase === 'proposed' || !needsModel(plan) ? [work] : [])];
  return named.every((one) => (one && sha256(patchOf(one))) === plan.work?.digest);
}

/** Checks every reason not to act, in the order in which a person would want to hear them. Changes nothing. */
export async function admit({ context, workspace }: Run, state: State, phase: Phase): Promise<ApprovedPlan | Outcome> {
  const { options, folder } = context;
  if (options.planFile !== undefined && !fs.existsSync(folder.planFile)) {
    return refused('missing', `There is no plan at ${folder.planFile}. Check --plan-file.`);
  }
  const plan = livePlanIn(state, undefined, [phase], context.now());
  if (isOutcome(plan)) return plan;
  loadPlan(context, plan);
  if (!hasPlannedWork(state, plan)) {
    const next = 'A plan file with saved work needs its changes.patch beside it.';
    return refused('tampered', `The saved work is not the work that the plan names. ${next}`);
  }

  const now = await snapshotWith(workspace.trees, state.work);
  const changes = await locatePatch(workspace.trees, now, state.work);
  if (!changes) {
    // A rehearsed diff is not in the working tree, so the plan's basis can name the very files that have changed.
    const stale = !needsModel(plan) && (await staleness(context, workspace, plan, { baseline: now, tree: now.tree }));
    if (stale) return stale;
    const cause = `its saved work no longer applies to ${someOf(state.work?.files ?? [])}`;
    return refused('stale', `The plan is stale: ${cause}. Make a new one with \`runner plan\`.`);
  }
  const grant = (await staleness(context, workspace, plan, changes)) ?? (await grantOf(context, state, plan));
  return isOutcome(grant) ? grant : { state, plan, grant, now, changes };
}

/** Uses the approval up, or says why not. Of two runs that get this far, one goes on and the other ends as `used`. */
export async function claim(
  run: Run,
  { state, plan, grant, now }: ApprovedPlan,
  lease: Lease = newLease(run, 'act'),
): Promise<Outcome | undefined> {
  const { emit } = run.context;
  const resume = state.phase === 'stopped';
  const claimed = await run.taskState.advance({ type: 'claim', id: plan.id, lease, grant, resume });
  if (isOutcome(claimed)) return claimed;
  const { by, via, rule, trust, notes } = grant;
  emit({ type: 'approval', plan_id: plan.id, by, via, rule, trust, notes });
  if (now.commit !== plan.basis.commit) emit({ type: 'drift', from: plan.basis.commit, to: now.commit });
  return undefined;
}
