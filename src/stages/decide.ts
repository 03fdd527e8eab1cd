import os from 'node:os';
import path from 'node:path';
import { type ApprovalFile, fileGrant, readApprovalFile, untrustable } from '../approval/file.ts';
import { livePlanIn, planIn } from '../approval/machine.ts';
import type { Approval } from '../approval/state.ts';
import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { remove, writeJson } from '../os/files.ts';
import type { ApproveOptions, RejectOptions } from '../runtime/options.ts';
import { follow } from './acting/admit.ts';
import { recoverKilledAct } from './acting/attempt.ts';
import { baseOf } from './planning/basis.ts';
import { commandLine } from './planning/propose.ts';
import type { Session } from './session/session.ts';
import { advance, readState } from './session/state.ts';

const MAX_REMARK = 8000;

async function whoAmI({ git, options: { env } }: Session): Promise<string> {
  const named = env.GITHUB_ACTOR || env.GITLAB_USER_LOGIN || (await git.try(['config', 'user.email']))?.trim();
  return named || env.USER || `uid ${process.getuid?.()} on ${os.hostname()}`;
}

const tooLong = (flag: string): Outcome => invalid(`${flag} is longer than ${MAX_REMARK} characters. Shorten it.`);

export async function approveStep(
  session: Session,
  { id, by, note = '', trust = [], key }: ApproveOptions,
): Promise<Outcome> {
  const { config, folder, options, store, redactor } = session;
  if (note.length > MAX_REMARK) return tooLong('--note');
  const state = await readState(session);
  const plan = livePlanIn(state, id.trim().toLowerCase(), ['proposed'], session.now());
  if (isOutcome(plan)) return plan;
  follow(session, plan);
  const forbidden = untrustable(trust, config.policy);
  if (forbidden.length > 0) {
    return refused(
      'unauthorized',
      `The policy's approvals.trust does not include ${forbidden.join(', ')}. Approve without --trust.`,
    );
  }

  const at = new Date(session.now()).toISOString();
  const approval: Approval = { by: by ?? (await whoAmI(session)), at, note: redactor.text(note), trust };
  if (key !== undefined) {
    const { sign } = await import('../approval/signature.ts');
    approval.signature = await sign(plan.id, approval, path.resolve(options.cwd, key), session.env);
  }
  // Alone it may be too few, but it must be one that counts.
  const alone = await fileGrant(plan.id, [approval], config.policy, session.env);
  if (isOutcome(alone) && alone.reason === 'unauthorized') return alone;

  const next = await advance(session, { type: 'approve', id: plan.id, approval: store.shared ? approval : undefined });
  const file = await readApprovalFile(folder.approvalFile).catch(() => undefined);
  const approvals = [...(file?.plan_id === plan.id ? file.approvals : []), approval];
  writeJson(folder.approvalFile, { version: 1, plan_id: plan.id, approvals } satisfies ApprovalFile);

  const grant = await fileGrant(plan.id, [...next.approvals, ...approvals], config.policy, session.env);
  const signed = config.policy.some((layer) => layer.approvals.signers !== undefined);
  const names = isOutcome(alone) ? [approval.by] : alone.by;
  session.emit({ type: 'approval', plan_id: plan.id, by: names, via: signed ? 'signature' : 'file', trust });
  const then = isOutcome(grant) ? grant.summary : `Carry it out with: ${commandLine(session, 'act')}`;
  return { status: 'succeeded', summary: `Approved revision ${plan.revision}. ${then}` };
}

export async function rejectStep(
  session: Session,
  { id, by, feedback = '', close = false }: RejectOptions,
): Promise<Outcome> {
  const { folder, redactor, thread } = session;
  if (feedback.length > MAX_REMARK) return tooLong('--feedback');
  await recoverKilledAct(session);
  const plan = planIn(await readState(session), id.trim().toLowerCase(), ['proposed', 'rejected', 'closed', 'stopped']);
  if (isOutcome(plan)) return plan;
  follow(session, plan);

  const who = by ?? (await whoAmI(session));
  const base = close ? { base: baseOf(session, plan.basis) } : undefined;
  await advance(session, {
    type: 'reject',
    id: plan.id,
    by: who,
    feedback: redactor.text(feedback.trim()),
    close: base,
  });
  // A copy of the file could be taken to a store that never heard of the rejection.
  const file = thread ? undefined : await readApprovalFile(folder.approvalFile).catch(() => undefined);
  if (file?.plan_id === plan.id) remove(folder.approvalFile);
  session.emit({ type: 'rejection', plan_id: plan.id, by: who, feedback, closed: close });
  const then = close
    ? 'It will not be proposed again until the base changes.'
    : `Get the next with: ${commandLine(session, 'plan')}`;
  return { status: 'succeeded', summary: `Rejected revision ${plan.revision}. ${then}` };
}
