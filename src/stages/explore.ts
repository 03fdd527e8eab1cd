import type { BudgetTracker } from '../agent/budget.ts';
import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import type { State } from '../approval/state.ts';
import { checkOnCleanTree } from '../checks/clean.ts';
import { gatherEvidence } from '../checks/evidence.ts';
import { openPlanningEnv } from '../checks/planning-env.ts';
import { failing, runChecks } from '../checks/run.ts';
import { openTaskTrees } from '../checks/task-trees.ts';
import { usesCleanTree } from '../config/task.ts';
import { endedBy, isOutcome, type Outcome } from '../core/result.ts';
import { planBriefing } from '../drivers/assignments.ts';
import { drive, type Objection, objectionTo, type Review } from '../drivers/driver.ts';
import { loopDriver } from '../drivers/loop.ts';
import { requireModel } from '../drivers/planning.ts';
import { tallyOf } from '../events/tally.ts';
import { inside } from '../os/files.ts';
import { limitsFor } from '../plan/budget.ts';
import { draftOf, NO_SCOPE, without } from '../plan/draft.ts';
import type { Draft, Plan, PlanRequest } from '../plan/plan.ts';
import type { CarryOver } from '../revisions/carry-over.ts';
import type { Proposal } from '../revisions/compose.ts';
import { fitsComment, propose, TOO_LONG } from '../revisions/propose.ts';
import type { RunContext } from '../runtime/context.ts';
import { startDeadline } from '../runtime/deadline.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import { renewLease } from '../runtime/lease.ts';
import { ciRunUrl } from '../runtime/origin.ts';
import type { Run } from '../runtime/run.ts';
import { openToolRuntime } from '../runtime/tool-runtime.ts';

/** A planning that holds the task's lease. */
export interface PlanningJob {
  state: State;
  carried: CarryOver;
  request: PlanRequest;
  budget: BudgetTracker;
  /** A transcript to go on from. */
  resume?: string;
}

/** The model's part of the next revision, if the conversation calls for one. */
function draftFrom(stop: StopReason, { previous, work }: CarryOver): Draft | undefined {
  if (stop.kind === 'submitted') return draftOf(stop.draft);
  const unfinished = work && previous;
  if (stop.kind === 'asked') {
    const summary = 'The model needs an answer before it can plan.';
    return { summary, findings: '', steps: [], ...NO_SCOPE, paths: unfinished?.paths ?? [] };
  }
  // "Nothing to do" may only mean that the saved work has done it, and that work must still be approved and checked.
  return unfinished && { ...draftOf(unfinished), ...without(unfinished, unfinished.amendment ?? NO_SCOPE) };
}

/** Who planned, and what that has cost over every try. */
export function plannerOf({ events, options }: RunContext, budget: BudgetTracker): Plan['planner'] {
  const { minutes: _minutes, ...usage } = budget.spent();
  const { model } = tallyOf(events);
  return model === undefined ? undefined : { model, usage, run: ciRunUrl(options.env) };
}

export const objectionToLength = async (run: Run, state: State, proposal: Proposal): Promise<Objection | undefined> =>
  (await fitsComment(run, state, proposal)) ? undefined : { feedback: SAY.tooLong, outcome: TOO_LONG };

export async function findNothing({ taskState }: Run, stop: StopReason): Promise<Outcome> {
  const idle = await taskState.advance({ type: 'find_nothing' });
  const summary = stop.kind === 'finished' ? stop.summary : '';
  return isOutcome(idle) ? idle : { status: 'no_changes', summary };
}

/** The model reads the workspace, and what it submits becomes the next revision. */
export async function explore(run: Run, { state, carried, request, budget, resume }: PlanningJob): Promise<Outcome> {
  const { context, workspace } = run;
  const { task, policy } = context.config;
  const { baseline, tree } = carried.changes;
  const deadline = startDeadline(context, budget);
  const { signal } = deadline;
  const taskTrees = openTaskTrees(context, workspace, { baseline, signal });
  const lease = renewLease(run, deadline.abort, async () => ({ spent: budget.spent() }));
  let environment: ExecutionEnv | undefined;
  try {
    await requireModel(context, budget.limits);
    const opened = await openPlanningEnv(context, workspace, { taskTrees, tree, signal });
    if (isOutcome(opened)) return opened;
    environment = opened;
    const evidence = gatherEvidence(context, opened);
    const runtime = await openToolRuntime(context, opened, { probe: evidence.probe });
    const assignment = { ...(await planBriefing(context, runtime, carried)), runtime, budget, request, resume };

    const proposalOf = async (draft: Draft, question?: string): Promise<Proposal> => ({
      ...draft,
      ...request,
      question,
      evidence: question ? [] : await evidence.complete(),
      sandbox: opened.level,
      budget: limitsFor('act', task.limits, policy),
      planner: plannerOf(context, budget),
      read: [
        ...(carried.previous?.basis.read ?? []),
        ...[...runtime.read].flatMap((file) => inside(workspace.root, file) ?? []),
      ],
      changes: carried.changes,
      note: carried.work?.note,
    });
    const review: Review = async (stop) => {
      if (stop.kind === 'submitted') return objectionToLength(run, state, await proposalOf(stop.draft));
      // "Nothing to do" holds only if the checks pass.
      if (stop.kind !== 'finished' || carried.work) return undefined;
      const ran = usesCleanTree(task)
        ? await checkOnCleanTree(context, taskTrees, tree)
        : { checks: await runChecks(context, opened) };
      return objectionTo(isOutcome(ran) ? ran : failing(ran.checks), SAY.planForChecks);
    };

    const stop = await drive(await loopDriver(context, assignment), assignment, review);
    if (isOutcome(stop)) return stop;
    const draft = draftFrom(stop, carried);
    if (!draft) return await findNothing(run, stop);
    return await propose(run, state, await proposalOf(draft, stop.kind === 'asked' ? stop.question : undefined));
  } catch (error) {
    return endedBy(signal)(error);
  } finally {
    deadline.clear();
    await lease.stop();
    await environment?.close();
    await taskTrees.close();
  }
}
