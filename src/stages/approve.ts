import path from 'node:path';
import { type ApprovalFile, fileGrant, readApprovalFile, untrustable } from '../approval/file.ts';
import { livePlanIn } from '../approval/machine.ts';
import type { Approval } from '../approval/state.ts';
import { isOutcome, type Outcome, refused } from '../core/result.ts';
import { writeJson } from '../os/files.ts';
import { MAX_REMARK, remarkTooLong } from '../revisions/reviewer.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { ApproveOptions } from '../runtime/options.ts';
import { actorOf } from '../runtime/origin.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';

export async function approve(
  { context, workspace, taskState }: Run,
  { id, by, note = '', trust = [], key }: ApproveOptions,
): Promise<Outcome> {
  const { config, folder, options, redactor, env } = context;
  if (note.length > MAX_REMARK) return remarkTooLong('--note');
  const state = await taskState.current();
  const plan = isOutcome(state) ? state : livePlanIn(state, id.trim().toLowerCase(), ['proposed'], context.now());
  if (isOutcome(plan)) return plan;
  loadPlan(context, plan);
  const forbidden = untrustable(trust, config.policy).join(', ');
  if (forbidden) {
    return refused(
      'unauthorized',
      `The policy's approvals.trust does not include ${forbidden}. Approve without --trust.`,
    );
  }

  const at = new Date(context.now()).toISOString();
  const name = by ?? (await actorOf(options.env, workspace.git));
  const approval: Approval = { by: name, at, note: redactor.text(note), trust };
  if (key !== undefined) {
    const { sign } = await import('../approval/signature.ts');
    approval.signature = await sign(plan.id, approval, path.resolve(options.cwd, key), env);
  }
  // Alone it may be too few, but it must be one that counts.
  const alone = await fileGrant(plan.id, [approval], config.policy, env);
  if (isOutcome(alone) && alone.reason === 'unauthorized') {
    context.emit({ type: 'approval_refused', plan_id: plan.id, by: name, reason: alone.summary });
    return alone;
  }

  const shared = taskState.store.shared ? approval : undefined;
  const next = await taskState.advance({ type: 'approve', id: plan.id, approval: shared });
  if (isOutcome(next)) return next;
  const file = await readApprovalFile(folder.approvalFile).catch(() => undefined);
  const approvals = [...(file?.plan_id === plan.id ? file.approvals : []), approval];
  writeJson(folder.approvalFile, { version: 1, plan_id: plan.id, approvals } satisfies ApprovalFile);

  const grant = await fileGrant(plan.id, [...next.approvals, ...approvals], config.policy, env);
  const via = config.policy.some((layer) => layer.approvals.signers !== undefined) ? 'signature' : 'file';
  context.emit({
    type: 'approval',
    plan_id: plan.id,
    by: isOutcome(alone) ? [name] : alone.by,
    via,
    trust,
    notes: note ? [note] : [],
  });
  const then = isOutcome(grant) ? grant.summary : `Carry it out with: ${commandLine(context, 'act')}`;
  return { status: 'succeeded', summary: `Approved revision ${plan.revision}. ${then}` };
}
