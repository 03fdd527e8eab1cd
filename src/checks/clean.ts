import { type Check, isOutcome, type Outcome } from '../core/result.ts';
import type { CheckKind } from '../events/event.ts';
import type { RunContext } from '../runtime/context.ts';
import { runChecks } from './run.ts';
import type { TaskTrees } from './task-trees.ts';

export interface CleanRun {
  /** Every check, or else the set-up command that failed. */
  checks: Check[];
  /** If asked for: the files that set-up and the checks made, and that git does not ignore. */
  artifacts: string[];
}

/** Runs the checks on a new clean tree. The tests alone, for a `proof`, need no `setup` of their own. */
export async function checkOnCleanTree(
  context: RunContext,
  taskTrees: TaskTrees,
  tree: string,
  { kind = 'verify', artifacts = false }: { kind?: CheckKind; artifacts?: boolean } = {},
): Promise<CleanRun | Outcome> {
  const { verify, setup = [] } = context.config.task;
  if (verify.length + setup.length === 0) return { checks: [], artifacts: [] };
  const clean = await taskTrees.clean(tree, { setup: kind !== 'proof' });
  if (isOutcome(clean)) return clean;
  try {
    const checks = clean.setupFailure ? [clean.setupFailure] : await runChecks(context, clean, kind);
    const { untracked = [] } = artifacts ? await clean.workspace.trees.snapshot() : {};
    return { checks, artifacts: untracked.map((name) => Buffer.from(name, 'latin1').toString()) };
  } finally {
    await clean.close();
  }
}
