import type { ToolRuntime } from '../agent/call.ts';
import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import type { CheckDiff, CheckedDiff } from '../changes/diff-checker.ts';
import { declinedEdit } from '../changes/empty.ts';
import { failing, shortened } from '../checks/run.ts';
import { failed, isOutcome, type Outcome } from '../core/result.ts';
import { type Objection, objectionTo, type Review } from '../drivers/driver.ts';
import { limitsFor } from '../plan/budget.ts';
import { draftFromText, isEmpty, literalGlob } from '../plan/draft.ts';
import type { Draft } from '../plan/plan.ts';
import type { Proposal } from '../revisions/compose.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { objectionToLength, type PlanningJob, plannerOf } from './explore.ts';

/** Judges a rehearsal's diff each time that the agent stops. */
export interface DiffReviewer {
  review: Review;
  /** What the last review made of the work. Undefined if there is nothing to approve. */
  proposal(): Proposal | undefined;
}

const EMPTY_DIFF: Objection = {
  feedback: SAY.emptyDiff,
  outcome: failed('incomplete', 'The model submitted a change, but its diff is empty. What git ignores is left out.'),
};

export function createDiffReviewer(
  run: Run,
  job: PlanningJob,
  { runtime, checkDiff, sandbox }: { runtime: ToolRuntime; checkDiff: CheckDiff; sandbox: Proposal['sandbox'] },
): DiffReviewer {
  const { context } = run;
  let proposal: Proposal | undefined;

  async function review(stop: StopReason): Promise<Objection | Outcome | undefined> {
    // A background task could go on writing.
    await runtime.own.close?.();
    const diff = await checkDiff({ run: stop.kind !== 'asked' });
    if (isOutcome(diff)) return diff;
    const { problems, files, after } = diff;
    if (problems.length > 0)
      return { feedback: SAY.notAccepted(problems), outcome: failed('out_of_scope', problems.join(' ')) };

    proposal = proposalOf(context, job, { stop, diff, sandbox });
    if (!proposal) {
      if (stop.kind === 'submitted') return EMPTY_DIFF;
      return declinedEdit(context.events) ?? objectionTo(failing(after), SAY.fixChecks);
    }
    // With no diff, what is left to do after approval may be what makes the checks pass.
    const failures = files.length > 0 ? failing(after) : [];
    const wasRed = new Set(failing(diff.before).map(({ command }) => command));
    const advice = SAY.fixDiff(failures.map(({ command }) => command).filter((command) => wasRed.has(command)));
    return objectionTo(failures, advice) ?? objectionToLength(run, job.state, proposal);
  }

  return { review, proposal: () => proposal };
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
