import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import type { SavedPatch } from '../approval/state.ts';
import { checkpointPatch } from '../changes/collect.ts';
import { type CheckedDiff, diffChecker } from '../changes/diff-checker.ts';
import { trackScratch } from '../changes/scratch.ts';
import { failing, shortened } from '../checks/run.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { endedBy, failed, isOutcome, type Outcome } from '../core/result.ts';
import { planBriefing } from '../drivers/assignments.ts';
import { drive, type Objection, objectionTo } from '../drivers/driver.ts';
import { planningDriver, requireModel } from '../drivers/planning.ts';
import { limitsFor } from '../plan/budget.ts';
import { draftFromText, isEmpty, literalGlob } from '../plan/draft.ts';
import type { Draft } from '../plan/plan.ts';
import { targetOf } from '../publishing/target.ts';
import type { Proposal } from '../revisions/compose.ts';
import { fitsComment, propose, TOO_LONG } from '../revisions/propose.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import { startDeadline } from '../runtime/deadline.ts';
import { renewLease } from '../runtime/lease.ts';
import type { Run } from '../runtime/run.ts';
import { probeFor } from '../runtime/sandbox-level.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';
import { findNothing, type PlanningJob, plannerOf } from './explore.ts';

/** A rehearsal that fails hands back its work, for `continue`. */
export type RehearsalEnd = Outcome & { work?: SavedPatch };

/** The agent does the work on the scratch tree, and its diff becomes the next revision. */
export async function rehearse(run: Run, job: PlanningJob): Promise<RehearsalEnd> {
  const { context, workspace } = run;
  const { state, carried, request, budget, resume } = job;
  const { baseline } = carried.changes;
  await requireModel(context, budget.limits);
  const [target, { level }] = await Promise.all([targetOf(context, workspace, baseline), probeFor(context)]);
  const deadline = startDeadline(context, budget);
  const taskTrees = openTaskTrees(context, workspace, { baseline, target, signal: deadline.signal });
  let savedWork = async (): Promise<SavedPatch | undefined> => undefined;
  const lease = renewLease(run, deadline.abort, async () => ({ work: await savedWork(), spent: budget.spent() }));
  try {
    // Without a sandbox, `setup` must not run on the agent's earlier work.
    const scratch = await taskTrees.scratch(carried.changes.tree, { setup: level !== 'none' });
    if (isOutcome(scratch)) return scratch;
    const runtime = await openToolRuntime(context, scratch, { rehearsal: { hosts: context.config.task.hosts } });
    const tracker = await trackScratch(scratch.workspace, carried.changes, runtime);
    savedWork = async () =>
      checkpointPatch(context, workspace.trees, { gate: runtime.gate, changes: await tracker.changes(), note: '' });
    const briefing = await planBriefing(context, runtime, carried);
    const assignment = { ...briefing, runtime, budget, request, resume, checkpoint: lease.renew };
    const driver = await planningDriver(context, assignment);

    const checkDiff = diffChecker(context, { scratch, tracker, taskTrees });
    let proposal: Proposal | undefined;
    const stop = await drive(driver, assignment, async (stopped) => {
      // A background task could go on writing.
      await runtime.own.close?.();
      const diff = await checkDiff({ run: stopped.kind !== 'asked' });
      if (isOutcome(diff)) return diff;
      proposal = proposalOf(context, job, { stop: stopped, diff, sandbox: level });
      const fits = !proposal || (await fitsComment(run, state, proposal));
      return objectionToDiff(diff, proposal) ?? (fits ? undefined : { feedback: SAY.tooLong, outcome: TOO_LONG });
    });
    await lease.stop();
    if (isOutcome(stop)) return withWork(context, stop, await savedWork());
    return await (proposal ? propose(run, state, proposal) : findNothing(run, stop));
  } catch (error) {
    return withWork(context, endedBy(deadline.signal)(error), await savedWork().catch(() => undefined));
  } finally {
    deadline.clear();
    await lease.stop();
    await taskTrees.close();
  }
}

/** Undefined if there is neither a diff nor anything else to approve. */
function proposalOf(
  context: RunContext,
  { request, budget }: PlanningJob,
  { stop, diff, sandbox }: { stop: StopReason; diff: CheckedDiff; sandbox: Proposal['sandbox'] },
): Proposal | undefined {
  const { task, policy } = context.config;
  const question = stop.kind === 'asked' ? stop.question : undefined;
  const said = stop.kind === 'finished' ? stop.summary : 'The model needs an answer before it can go on.';
  const draft: Draft = {
    ...(stop.kind === 'submitted' ? stop.draft : draftFromText(said)),
    paths: diff.files.map(literalGlob),
  };
  if (isEmpty(draft) && !question) return undefined;
  return {
    ...draft,
    ...request,
    question,
    sandbox,
    evidence: diff.before,
    rehearsal: { checks: diff.after.map(shortened), output: stop.kind === 'finished' ? stop.output : undefined },
    proof: diff.proof,
    budget: limitsFor('act', task.limits, policy),
    planner: plannerOf(context, budget),
    read: [],
    changes: diff.changes,
    note: '',
  };
}

function objectionToDiff(
  { problems, files, after }: CheckedDiff,
  proposal?: Proposal,
): Objection | Outcome | undefined {
  if (problems.length > 0)
    return { feedback: SAY.notAccepted(problems), outcome: failed('out_of_scope', problems.join(' ')) };
  // What is left to do after approval may be what makes the checks pass.
  if (proposal && !isEmpty({ ...proposal, paths: [] }) && files.length === 0) return undefined;
  return objectionTo(failing(after), files.length > 0 ? SAY.fixDiff : SAY.fixChecks);
}

function withWork(context: RunContext, outcome: Outcome, work?: SavedPatch): RehearsalEnd {
  if (!work?.patch) return { ...outcome, work };
  const next =
    outcome.reason === 'limit'
      ? `raise the limit and run \`${commandLine(context, 'continue')}\`, or plan again`
      : `\`${commandLine(context, 'continue')}\` goes on from here, and \`retry\` starts again`;
  return { ...outcome, summary: `${outcome.summary}\nThe work so far is saved: ${next}.`, work };
}
