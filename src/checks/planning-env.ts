import { isOutcome, type Outcome } from '../core/result.ts';
import type { RunContext } from '../runtime/context.ts';
import { type ExecutionEnv, openEnvironment } from '../runtime/execution-env.ts';
import type { Workspace } from '../runtime/workspace.ts';
import type { TaskTrees } from './task-trees.ts';

/** A read-only environment. If the task has `setup`, its own commands run on the scratch tree, which gets `tree`. */
export async function openPlanningEnv(
  context: RunContext,
  workspace: Workspace,
  { taskTrees, tree, signal }: { taskTrees: TaskTrees; tree: string; signal: AbortSignal },
): Promise<ExecutionEnv | Outcome> {
  const environment = await openEnvironment(context, workspace, { mode: 'plan', signal });
  if (isOutcome(environment) || !context.config.task.setup?.length) return environment;
  const scratch = await taskTrees.scratch(tree);
  return isOutcome(scratch) ? scratch : { ...environment, taskShell: scratch.shell };
}
