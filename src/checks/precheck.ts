import { failed, isOutcome, type Outcome } from '../core/result.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { openPlanningEnv } from './planning-env.ts';
import { runCheck, shortened } from './run.ts';
import { openTaskTrees } from './task-trees.ts';

/** The task's `when`. Gives an outcome if there is no reason to go on. */
export async function precheck(context: RunContext, workspace: Workspace): Promise<Outcome | undefined> {
  const { signal, config } = context;
  const command = config.task.when;
  if (command === undefined) return undefined;
  const baseline = await workspace.trees.snapshot();
  const taskTrees = openTaskTrees(context, workspace, { baseline, signal });
  try {
    const environment = await openPlanningEnv(context, workspace, { taskTrees, tree: baseline.tree, signal });
    if (isOutcome(environment)) return environment;
    const { exit_code, output } = shortened(
      await runCheck(context, environment, 'when', command).finally(environment.close),
    );
    if (exit_code === 0) return undefined;
    if (exit_code === 1) return { status: 'no_changes', summary: `Nothing to do: \`${command}\` exited 1.` };
    const meaning = 'It must exit 0 when there is work and 1 when there is none.';
    return failed('verify', `The precheck \`${command}\` exited ${exit_code}. ${meaning}\n${output}`);
  } finally {
    await taskTrees.close();
  }
}
