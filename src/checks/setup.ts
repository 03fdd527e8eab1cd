import { type Check, failed, type Outcome } from '../core/result.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import { runCheck, shortened } from './run.ts';

/**
 * Runs the task's `setup`, and gives the command that failed, if one did.
 * It gets `setup_env` only on an `unchanged` tree, and never on a pull request from a fork.
 */
export async function runSetup(
  context: RunContext,
  environment: ExecutionEnv,
  { unchanged }: { unchanged: boolean },
): Promise<Check | undefined> {
  const { setup = [], setup_env = [] } = context.config.task;
  const names = unchanged && !context.thread?.issue?.pull?.fork ? setup_env : [];
  const given = Object.entries(context.options.env).flatMap(([name, value]) =>
    value && names.includes(name) ? [[name, value]] : [],
  );
  for (const command of setup) {
    const ran = await runCheck(context, environment, 'setup', command, Object.fromEntries(given));
    if (ran.exit_code !== 0) return ran;
  }
  return undefined;
}

export function setupFailed(check: Check): Outcome {
  const { command, exit_code, output } = shortened(check);
  const next = 'Fix the task or the repository, and try it with `runner check --run`.';
  return failed(
    'verify',
    `The set-up command \`${command}\` exited ${exit_code} before anything was changed. ${next}\n${output}`,
  );
}
