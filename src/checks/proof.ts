import { isOutcome } from '../core/result.ts';
import type { Change, Trees } from '../git/trees.ts';
import { ABSENT } from '../git/trees.ts';
import { isTestFile } from '../plan/diff-risks.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import { checkOnCleanTree } from './clean.ts';
import { failing } from './run.ts';
import type { TaskTrees } from './task-trees.ts';

/** Whether the checks fail with the tests among the `changes` alone. That takes both tests and other changes. */
export async function proofOf(
  context: RunContext,
  taskTrees: TaskTrees,
  { trees, tree, changes }: { trees: Trees; tree: string; changes: Change[] },
): Promise<Plan['proof']> {
  const others = changes.filter((change) => !isTestFile(change.path));
  const hasTests = changes.some((change) => isTestFile(change.path) && change.after.mode !== ABSENT);
  if (!hasTests || others.length === 0 || context.config.task.verify.length === 0) return undefined;
  const ran = await checkOnCleanTree(context, taskTrees, await trees.revert(tree, others), { kind: 'proof' });
  if (isOutcome(ran)) return undefined;
  const failures = failing(ran.checks);
  if (failures.length === 0) return 'passes_without_change';
  return failures.some(({ problem }) => !problem) ? 'fails_without_change' : undefined;
}
