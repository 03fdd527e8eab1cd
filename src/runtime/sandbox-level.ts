import { failed, type Outcome, type SandboxLevel } from '../core/result.ts';
import type { Layer, Policy } from '../gate/policy.ts';
import { probeSandbox } from '../sandbox/probe.ts';
import type { RunContext } from './context.ts';

/** The strictest that any layer asks for. */
export const sandboxSetting = (policy: Policy): Layer['sandbox'] =>
  (['required', 'auto'] as const).find((setting) => policy.some((layer) => layer.sandbox === setting)) ?? 'off';

/** Who insists on a sandbox, as the start of a sentence. */
export function sandboxDemand({ task, policy }: RunContext['config']): string | undefined {
  if (sandboxSetting(policy) === 'required') return 'The policy requires a sandbox';
  return task.agent && 'An outside agent runs only in a sandbox';
}

/** The sandbox that this machine has and the policy permits. `problem` says why there is none. */
export async function probeFor({ config, env }: RunContext): Promise<{ level: SandboxLevel; problem: string }> {
  const { level, problem = 'The policy turns it off.' } = await probeSandbox(sandboxSetting(config.policy), env);
  return { level, problem };
}

/** Puts the level in force on record, unless it is less than the policy requires or the approved plan `showed`. */
export async function requireSandbox(
  context: RunContext,
  showed?: SandboxLevel,
): Promise<{ level: SandboxLevel } | Outcome> {
  const setting = sandboxSetting(context.config.policy);
  const { level, problem } = await probeFor(context);
  const demand = sandboxDemand(context.config) || (showed === 'bubblewrap' && 'The approved plan showed a sandbox');
  if (level === 'none' && demand) return failed('sandbox', `${demand}, and there is none here. ${problem}`);
  if (context.events.some((event) => event.type === 'sandbox')) return { level };
  context.emit({ type: 'sandbox', level });
  if (level === 'none' && setting === 'auto') {
    context.emit({ type: 'warning', message: `There is no sandbox, so commands run with your rights. ${problem}` });
  }
  return { level };
}
