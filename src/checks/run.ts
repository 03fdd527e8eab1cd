import { type Check, failed, type Outcome } from '../core/result.ts';
import { shellWord } from '../core/shell-word.ts';
import type { EventOf } from '../events/event.ts';
import { limitsFor } from '../plan/budget.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import type { CommandResult } from '../sandbox/shell.ts';

const KEPT_LINES = 30;
const KEPT_CHARS = 2500;

/** What a plan or a result keeps of a command. */
export function shortened({ command, exit_code, output }: Check): Check {
  return { command, exit_code, output: output.trimEnd().split('\n').slice(-KEPT_LINES).join('\n').slice(-KEPT_CHARS) };
}

/** Runs one of the task's own commands and records it. Only the stage's time limit bounds it. */
export async function runCheck(
  { config: { task, policy }, emit }: RunContext,
  { taskShell, signal }: ExecutionEnv,
  kind: EventOf<'check'>['kind'],
  command: string,
): Promise<Check & CommandResult> {
  const { minutes } = limitsFor('act', task.limits, policy);
  const start = Date.now();
  // A check fails with any of its lines or pipes. A precheck is a condition, which keeps bash's own rules.
  const script = kind === 'when' ? `eval ${shellWord(command)}` : `set -e; ${command}`;
  const ran = { command, ...(await taskShell.run(script, { hosts: task.hosts, timeout: minutes * 60, signal })) };
  signal.throwIfAborted();
  if (ran.refused_hosts.length > 0) {
    ran.output += `\nThe sandbox refused ${ran.refused_hosts.join(', ')}; the task's \`hosts\` can allow that.`;
  }
  emit({ type: 'check', kind, ...shortened(ran), duration_ms: Date.now() - start });
  return ran;
}

/** Runs every check of the task, and gives those that failed. */
export async function runChecks(context: RunContext, environment: ExecutionEnv): Promise<Check[]> {
  const failures: Check[] = [];
  for (const command of context.config.task.verify) {
    const ran = await runCheck(context, environment, 'verify', command);
    if (ran.exit_code !== 0) failures.push(ran);
  }
  return failures;
}

export function checksFailed(failures: Check[], more = ''): Outcome {
  const exits = failures.map(({ command, exit_code }) => `\`${command}\` exited ${exit_code}`);
  return failed('verify', `The checks fail: ${exits.join(', ')}. ${more}`.trimEnd());
}
