import type { BudgetTracker } from '../agent/budget.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import type { State } from '../approval/state.ts';
import { gatherEvidence } from '../checks/evidence.ts';
import { runChecks } from '../checks/run.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { planBriefing } from '../drivers/assignments.ts';
import { drive } from '../drivers/driver.ts';
import { loopDriver } from '../drivers/loop.ts';
import { inside } from '../os/files.ts';
import { limitsFor } from '../plan/budget.ts';
import { draftOf, NO_SCOPE, without } from '../plan/draft.ts';
import type { Draft, PlanRequest } from '../plan/plan.ts';
import type { CarryOver } from '../revisions/carry-over.ts';
import { propose } from '../revisions/propose.ts';
import { openEnvironment } from '../runtime/execution-env.ts';
import { renewLease } from '../runtime/lease.ts';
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

/** The model reads the workspace, and what it submits becomes the next revision. */
export async function explore(run: Run, { state, carried, request, budget, resume }: PlanningJob): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { task, policy } = context.config;
  const environment = await openEnvironment(context, workspace, { mode: 'plan', budget });
  if (isOutcome(environment)) return environment;
  const lease = renewLease(run, environment.abort);
  try {
    const evidence = gatherEvidence(context, environment);
    const runtime = await openToolRuntime(context, environment, { probe: evidence.probe });
    const assignment = { ...(await planBriefing(context, runtime, carried)), runtime, budget, request, resume };
    const driver = await loopDriver(context, assignment);
    // "Nothing to do" holds only if the checks pass.
    const stop = await drive(driver, assignment, async ({ kind }) =>
      kind === 'finished' && !carried.work ? runChecks(context, environment) : [],
    );
    if (isOutcome(stop)) return stop;

    const draft = draftFrom(stop, carried);
    if (!draft) {
      const idle = await taskState.advance({ type: 'find_nothing' });
      return isOutcome(idle) ? idle : { status: 'no_changes', summary: stop.kind === 'finished' ? stop.summary : '' };
    }
    const question = stop.kind === 'asked' ? stop.question : undefined;
    const read = [...runtime.read].flatMap((file) => inside(workspace.root, file) ?? []);
    return await propose(run, state, {
      ...draft,
      ...request,
      question,
      evidence: question ? [] : await evidence.complete(),
      sandbox: environment.level,
      budget: limitsFor('act', task.limits, policy),
      read: [...(carried.previous?.basis.read ?? []), ...read],
      changes: carried.changes,
      note: carried.work?.note,
    });
  } finally {
    await lease.stop();
    await environment.close();
  }
}
