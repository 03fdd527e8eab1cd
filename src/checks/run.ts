import { type Check, failed, type Outcome } from '../core/result.ts';
import { shellWord } from '../core/shell-word.ts';
import type { CheckKind } from '../events/event.ts';
import { limitsFor } from '../plan/budget.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import type { CommandResult } from '../sandbox/shell.ts';
import { whyNotRun, withRemedies } from './problems.ts';

const KEPT_LINES = 30;
const KEPT_CHARS = 2500;

/** What a plan or a result keeps of a command. */
export function shortened({ command, exit_code, output, problem }: Check): Check {
  const tail = output.trimEnd().split('\n').slice(-KEPT_LINES).join('\n').slice(-KEPT_CHARS);
  return { command, exit_code, output: tail, ...(problem && { problem }) };
}

/** Runs one of the task's own commands and records it. Only the stage's time limit bounds it. */
export async function runCheck(
  { config: { task, policy }, emit }: RunContext,
  { taskShell, signal, mode, tree }: ExecutionEnv,
  kind: CheckKind,
  command: string,
  env?: Record<string, string>,
): Promise<Check & CommandResult> {
  const timeout = limitsFor('act', task.limits, policy).minutes * 60;
  const step = { kind, command, tree: mode === 'plan' ? 'scratch' : tree } as const;
  emit({ type: 'step_start', ...step });
  const start = Date.now();
  // A check fails with any of its lines or pipes. A precheck is a condition, which keeps bash's own rules.
  const script = kind === 'when' ? `eval ${shellWord(command)}` : `set -e; ${command}`;
  const result = await taskShell.run(script, { hosts: task.hosts, timeout, signal, env });
  signal.throwIfAborted();
  const ran = { ...result, command, output: withRemedies(result), problem: whyNotRun(command, result) };
  const duration_ms = Date.now() - start;
  emit({ type: 'check', ...step, ...shortened(ran), duration_ms });
  return ran;
}

/** Runs every check of the task. */
export async function runChecks(
  context: RunContext,
  environment: ExecutionEnv,
  kind: CheckKind = 'verify',
): Promise<Check[]> {
  const checks: Check[] = [];
  for (const command of context.config.task.verify) checks.push(await runCheck(context, environment, kind, command));
  return checks;
}

export const failing = (checks: Check[]): Check[] => checks.filter(({ exit_code }) => exit_code !== 0);

export function checksFailed(failures: Check[]): Outcome {
  const exits = failures.map(
    ({ command, exit_code, problem }) => `\`${command}\` exited ${exit_code}${problem ? ` (${problem})` : ''}`,
  );
  return failed('verify', `The checks fail: ${exits.join(', ')}.`);
}
