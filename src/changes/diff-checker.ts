import { checkOnCleanTree } from '../checks/clean.ts';
import { proofOf } from '../checks/proof.ts';
import { failing, shortened } from '../checks/run.ts';
import type { TaskTrees } from '../checks/task-trees.ts';
import { type Check, isOutcome, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { literalGlob, MAX_PATCH_BYTES, NO_SCOPE } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import { actContext } from '../runtime/gate-context.ts';
import { leaks } from './leaks.ts';
import { type ChangeSet, changesIn, diffOf } from './saved-patch.ts';
import { couldChange } from './scope.ts';
import type { ScratchTracker } from './scratch.ts';
import { withinLimit } from './size.ts';

/** A rehearsal's diff, and what the runner found of it. */
export interface CheckedDiff {
  changes: ChangeSet;
  files: string[];
  /** Why no plan can carry it. Then the checks have not been run. */
  problems: string[];
  before: Check[];
  after: Check[];
  proof?: Plan['proof'];
}

async function problemsOf(
  context: RunContext,
  { workspace: { trees }, rules }: ExecutionEnv,
  changes: ChangeSet,
): Promise<string[]> {
  const changed = await changesIn(trees, changes);
  const files = changed.map((change) => change.path);
  const gate = actContext(rules, { ...NO_SCOPE, paths: files.map(literalGlob), trust: [] });
  const forbidden = changed.filter((change) => !couldChange(context, gate, change));
  if (forbidden.length > 0) {
    return [
      `No plan may change ${someOf(forbidden.map(({ path }) => path))}: it is protected, secret, or in another repository. Undo that.`,
    ];
  }
  const { oversized } = await withinLimit(trees, changes, MAX_PATCH_BYTES);
  const patch = oversized.length === 0 && (await diffOf(trees, changes));
  if (!patch || patch.length > MAX_PATCH_BYTES) {
    return [
      `The diff is larger than ${MAX_PATCH_BYTES / 2 ** 20} MiB. Delete what does not belong in it: ${someOf(patch ? files : oversized)}.`,
    ];
  }
  const leaking = await leaks(context, trees, { gate, changes, patch });
  return leaking.length > 0
    ? [`The change to ${someOf(leaking.map(({ path }) => path))} holds a secret. Take it out.`]
    : [];
}

/** Takes the scratch tree's diff, and with `run` checks it on the clean tree. */
export type CheckDiff = (how: { run: boolean }) => Promise<CheckedDiff | Outcome>;

export function diffChecker(
  context: RunContext,
  { scratch, tracker, taskTrees }: { scratch: ExecutionEnv; tracker: ScratchTracker; taskTrees: TaskTrees },
): CheckDiff {
  const { trees } = scratch.workspace;
  let before: Check[] | undefined;
  let last: CheckedDiff | undefined;

  return async ({ run }) => {
    let changes = await tracker.changes();
    if (run && last?.changes.tree === changes.tree && failing(last.after).length === 0) return last;
    const isUnchanged = async (): Promise<boolean> => (await changesIn(trees, changes)).length === 0;
    // Without a sandbox, none of the agent's code runs before approval.
    const runs = run && (scratch.level !== 'none' || (await isUnchanged()));
    if (runs && !before) {
      const ran = await checkOnCleanTree(context, taskTrees, changes.baseline.tree, {
        kind: 'baseline',
        artifacts: true,
      });
      if (isOutcome(ran)) return ran;
      before = ran.checks;
      await tracker.leaveOut(ran.artifacts);
      if (ran.artifacts.length > 0) changes = await tracker.changes();
    }

    const changed = await changesIn(trees, changes);
    const files = changed.map((change) => change.path);
    const problems = await problemsOf(context, scratch, changes);
    const diff = { changes, files, problems, before: (before ?? []).map(shortened), after: [] };
    if (!runs || problems.length > 0) return diff;
    const ran =
      files.length === 0 ? { checks: before ?? [] } : await checkOnCleanTree(context, taskTrees, changes.tree);
    if (isOutcome(ran)) return ran;
    const passed = failing(ran.checks).length === 0;
    const proof = passed
      ? await proofOf(context, taskTrees, { trees, tree: changes.tree, changes: changed })
      : undefined;
    last = { ...diff, after: ran.checks, proof };
    return last;
  };
}
