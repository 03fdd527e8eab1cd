import { invalid, isOutcome, type Outcome } from '../core/result.ts';
import { environmentGrant } from '../forge/approvals.ts';
import type { Forge } from '../forge/forge.ts';
import type { Trigger } from '../forge/platform.ts';
import type { Run } from '../runtime/run.ts';
import { approve } from '../stages/approve.ts';
import { publish } from '../stages/publish.ts';
import { commandFor } from './commands.ts';
import type { FlowOptions } from './options.ts';
import { runCommand } from './steps.ts';

/** With no thread, the plan and its approval are files, as on the command line. */
export async function byFile(run: Run, options: FlowOptions, trigger: Trigger, forge?: Forge): Promise<Outcome> {
  const { mode, approvedPlan, platform } = options;
  if (mode === 'publish') return publish(run);
  if (approvedPlan) {
    // The review that released the job is recorded as the plan's approval.
    if (!forge) return invalid(`An Environment's reviews are read from the forge's API. ${platform.noAccess}`);
    const askers = trigger.sender ? [trigger.sender.login] : [];
    const grant = await environmentGrant(forge, run.context.config.policy, platform.ci?.id, askers);
    const approved = isOutcome(grant) ? grant : await approve(run, { id: approvedPlan, by: grant.by.join(', ') });
    if (approved.status !== 'succeeded') return approved;
  }
  return runCommand(run, commandFor({ trigger, options }) ?? { verb: 'due', text: '' }, { trigger, options });
}
