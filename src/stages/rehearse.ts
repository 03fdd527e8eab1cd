import type { SavedPatch } from '../approval/state.ts';
import { checkpointPatch } from '../changes/collect.ts';
import { diffChecker } from '../changes/diff-checker.ts';
import { trackScratch } from '../changes/scratch.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { endedBy, isOutcome, type Outcome } from '../core/result.ts';
import { planBriefing } from '../drivers/assignments.ts';
import { drive } from '../drivers/driver.ts';
import { planningDriver, requireModel } from '../drivers/planning.ts';
import { targetOf } from '../publishing/target.ts';
import { propose } from '../revisions/propose.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import { startDeadline } from '../runtime/deadline.ts';
import { renewLease } from '../runtime/lease.ts';
import type { Run } from '../runtime/run.ts';
import { probeFor } from '../runtime/sandbox-level.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';
import { findNothing, type PlanningJob } from './explore.ts';
import { createDiffReviewer } from './review-diff.ts';

/** A rehearsal that fails hands back its work, for `continue`. */
export type RehearsalEnd = Outcome & { work?: SavedPatch };

/** The agent does the work on the scratch tree, and its diff becomes the next revision. */
export async function rehearse(run: Run, job: PlanningJob): Promise<RehearsalEnd> {
  const { context, workspace } = run;
  const { state, carried, request, budget, resume } = job;
  const { baseline, tree } = carried.changes;
  await requireModel(context, budget.limits);
  const [target, { level }] = await Promise.all([targetOf(context, workspace, baseline), probeFor(context)]);
  const deadline = startDeadline(context, budget);
  const taskTrees = openTaskTrees(context, workspace, { baseline, target, signal: deadline.signal });
  // The lease must be renewed during `setup` too, before there is any work to save.
  let workSoFar = async (): Promise<SavedPatch | undefined> => undefined;
  const lease = renewLease(run, deadline.abort, async () => ({ work: await workSoFar(), spent: budget.spent() }));
  try {
    // Without a sandbox, `setup` must not run on the agent's earlier work.
    const scratch = await taskTrees.scratch(tree, { setup: level !== 'none' });
    if (isOutcome(scratch)) return scratch;
    const runtime = await openToolRuntime(context, scratch, { rehearsal: { hosts: context.config.task.hosts } });
    const tracker = await trackScratch(scratch.workspace, carried.changes, runtime);
    workSoFar = async () =>
      checkpointPatch(context, workspace.trees, { gate: runtime.gate, changes: await tracker.changes(), note: '' });

    const briefing = await planBriefing(context, runtime, carried);
    const assignment = { ...briefing, runtime, budget, request, resume, checkpoint: lease.renew };
    const checkDiff = diffChecker(context, { scratch, tracker, taskTrees });
    const reviewer = createDiffReviewer(run, job, { runtime, checkDiff, sandbox: level });
    const stop = await drive(await planningDriver(context, assignment), assignment, reviewer.review);
    await lease.stop();

    if (isOutcome(stop)) return withWork(context, stop, await workSoFar());
    const proposal = reviewer.proposal();
    return await (proposal ? propose(run, state, proposal) : findNothing(run, stop));
  } catch (error) {
    return withWork(context, endedBy(deadline.signal)(error), await workSoFar().catch(() => undefined));
  } finally {
    deadline.clear();
    await lease.stop();
    await taskTrees.close();
  }
}

function withWork(context: RunContext, outcome: Outcome, work?: SavedPatch): RehearsalEnd {
  if (!work?.patch) return { ...outcome, work };
  const next =
    outcome.reason === 'limit'
      ? `raise the limit and run \`${commandLine(context, 'continue')}\`, or plan again`
      : `\`${commandLine(context, 'continue')}\` goes on from here, and \`retry\` starts again`;
  return { ...outcome, summary: `${outcome.summary}\nThe work so far is saved: ${next}.`, work };
}
