import { createBudgetTracker } from '../agent/budget.ts';
import { approvedScope } from '../approval/standing.ts';
import { outOfScopeChanges } from '../changes/collect.ts';
import { snapshotWith } from '../changes/saved-patch.ts';
import { warnOfUncommitted } from '../changes/unshipped.ts';
import { checkOnCleanTree } from '../checks/clean.ts';
import { checksFailed, failing } from '../checks/run.ts';
import { openTaskTrees, type TaskTrees } from '../checks/task-trees.ts';
import { onTarget } from '../checks/tree-files.ts';
import { endedBy, isOutcome, type Outcome, refused } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { NOTHING_SPENT } from '../plan/budget.ts';
import { targetOf } from '../publishing/target.ts';
import { type ApprovedPlan, claim } from '../revisions/admit.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import { startDeadline } from '../runtime/deadline.ts';
import { actContext, workspaceRules } from '../runtime/gate-context.ts';
import { renewLease } from '../runtime/lease.ts';
import type { Run } from '../runtime/run.ts';
import { requireSandbox } from '../runtime/sandbox-level.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { endAct, finishAct } from './finish-act.ts';

async function failureOfChecks(context: RunContext, taskTrees: TaskTrees, tree: string): Promise<Outcome | undefined> {
  const ran = await checkOnCleanTree(context, taskTrees, tree);
  if (isOutcome(ran)) return ran;
  const failures = failing(ran.checks);
  return failures.length > 0 ? checksFailed(failures) : undefined;
}

/** The checks take a while, and the diff must not overwrite what a person has saved since they began. */
async function editedMeanwhile({ trees }: Workspace, { now, state }: ApprovedPlan): Promise<Outcome | undefined> {
  const files = new Set(state.work?.files);
  const { tree } = await snapshotWith(trees, state.work);
  const changes = tree === now.tree ? [] : await trees.changes(now.tree, tree);
  const edited = changes.map(({ path }) => path).filter((file) => files.has(file));
  return edited.length > 0 ? refused('stale', `${someOf(edited)} changed while the checks ran.`) : undefined;
}

/** Checks a rehearsed plan's diff on the clean tree, and only then puts it into the workspace. It needs no model. */
export async function applyDiff(run: Run, approved: ApprovedPlan): Promise<Outcome> {
  const { context, workspace } = run;
  const { state, plan, now, changes } = approved;
  const { baseline } = changes;
  const [sandbox, rules, target] = await Promise.all([
    requireSandbox(context, plan.sandbox),
    workspaceRules(context, workspace),
    targetOf(context, workspace, baseline),
  ]);
  if (isOutcome(sandbox)) return sandbox;
  const gate = actContext(rules, { ...approvedScope(plan, approved.grant, context.config.policy), trust: [] });
  const outside = await outOfScopeChanges(context, workspace.trees, { gate, changes });
  if (isOutcome(outside)) return outside;
  if (outside.length > 0)
    return refused('tampered', `The plan's diff changes files that it does not name: ${someOf(outside)}.`);
  const placed = target && (await onTarget(workspace.trees, target, changes, true));
  const refusal = placed && isOutcome(placed) ? placed : await claim(run, approved);
  if (refusal) return refusal;

  const { spent, work } = state;
  const deadline = startDeadline(context, createBudgetTracker(plan.budget, NOTHING_SPENT));
  const taskTrees = openTaskTrees(context, workspace, { baseline, target, use: 'once', signal: deadline.signal });
  const lease = renewLease(run, deadline.abort, async () => ({}));
  let failure: Outcome | undefined;
  try {
    failure = (await failureOfChecks(context, taskTrees, changes.tree)) ?? (await editedMeanwhile(workspace, approved));
    if (!failure) await workspace.trees.move(now.tree, changes.tree);
  } catch (error) {
    failure = endedBy(deadline.signal)(error);
  } finally {
    deadline.clear();
    await lease.stop();
    await taskTrees.close();
  }
  if (failure) {
    const next = `\`${commandLine(context, 'plan')}\` makes a new revision from this diff, and \`retry\` checks it again.`;
    const outcome = { ...failure, summary: `${failure.summary}\nThe diff was not applied. ${next}` };
    return endAct(run, approved, outcome, { changes, spent, work, started: true });
  }

  if (!target) await warnOfUncommitted(context, workspace.trees, baseline);
  const { output } = plan.rehearsal ?? {};
  if (output !== undefined) context.emit({ type: 'output', value: output });
  const stop = { kind: 'finished', summary: plan.summary } as const;
  return finishAct(run, approved, {
    stop,
    changes: { ...changes, head: now.commit },
    gate,
    spent,
    note: '',
    started: true,
    target,
  });
}
