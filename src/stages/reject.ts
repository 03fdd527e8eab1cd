import { readApprovalFile } from '../approval/file.ts';
import { planIn } from '../approval/machine.ts';
import { recoverKilledAct } from '../changes/attempt.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { remove } from '../os/files.ts';
import { baseDigest } from '../revisions/basis.ts';
import { MAX_REMARK, remarkTooLong } from '../revisions/reviewer.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RejectOptions } from '../runtime/options.ts';
import { actorOf } from '../runtime/origin.ts';
import { loadPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';

export async function reject(run: Run, { id, by, feedback = '', close = false }: RejectOptions): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { folder, redactor, thread } = context;
  if (feedback.length > MAX_REMARK) return remarkTooLong('--feedback');
  await recoverKilledAct(run);
  const state = await taskState.current();
  if (isOutcome(state)) return state;
  const plan = planIn(state, id.trim().toLowerCase(), ['proposed', 'rejected', 'closed', 'stopped']);
  if (isOutcome(plan)) return plan;
  loadPlan(context, plan);

  const name = by ?? (await actorOf(context.options.env, workspace.git));
  const rejected = await taskState.advance({
    type: 'reject',
    id: plan.id,
    by: name,
    feedback: redactor.text(feedback.trim()),
    close: close ? { base: baseDigest(context, plan.basis.commit) } : undefined,
  });
  if (isOutcome(rejected)) return rejected;
  // A copy of the file could be taken to a store that has no record of the rejection.
  const file = thread ? undefined : await readApprovalFile(folder.approvalFile).catch(() => undefined);
  if (file?.plan_id === plan.id) remove(folder.approvalFile);
  context.emit({ type: 'rejection', plan_id: plan.id, by: name, feedback, closed: close });
  const then = close
    ? 'It will not be proposed again until the base changes.'
    : `Get the next with: ${commandLine(context, 'plan')}`;
  return { status: 'succeeded', summary: `Rejected revision ${plan.revision}. ${then}` };
}
