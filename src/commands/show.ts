import { livePlanIn } from '../approval/machine.ts';
import { currentPlan, latestWork, type Phase, type State } from '../approval/state.ts';
import { patchOf } from '../changes/saved-patch.ts';
import { invalid, isOutcome, StageError } from '../core/result.ts';
import type { Plan } from '../plan/plan.ts';
import { revisionDiff } from '../plan/revision.ts';
import { grantOf } from '../revisions/grant.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import type { StageOptions } from '../runtime/options.ts';
import { openRun } from '../runtime/run.ts';

export interface Overview {
  version: 1;
  task: string;
  state: Phase | 'approved' | 'expired';
  /** What that means, and the next step. */
  summary: string;
  plan_id?: string;
  plan?: Plan;
  /** What changed since the revision before, as the lines of a diff. */
  changes?: string;
  feedback: State['feedback'];
}

async function statusOf(context: RunContext, state: State): Promise<Pick<Overview, 'state' | 'summary'>> {
  const { phase, acted, publication } = state;
  const plan = livePlanIn(state, undefined, ['proposed'], context.now());
  if (isOutcome(plan)) {
    const where = phase === 'published' && `Published to ${publication?.pr_url ?? publication?.branch}.`;
    const ended = acted && `Act ended ${acted.status}${acted.reason ? ` (${acted.reason})` : ''}: ${acted.summary}`;
    const over =
      (phase === 'done' || phase === 'published' || phase === 'stopped') && [ended, where].filter(Boolean).join('\n');
    return { state: plan.reason === 'expired' ? 'expired' : phase, summary: over || plan.summary };
  }
  const grant = await grantOf(context, state, plan);
  if (isOutcome(grant)) return { state: phase, summary: grant.summary };
  const by = grant.by.join(', ') || `the standing approval ${grant.rule}`;
  return { state: 'approved', summary: `Approved by ${by}. Carry it out with: ${commandLine(context, 'act')}` };
}

/** Only reads, so it takes no lock and leaves no record. */
export async function show(options: StageOptions): Promise<Overview> {
  const { context, taskState } = await openRun(options);
  const state = await taskState.current();
  if (isOutcome(state)) throw new StageError(state);
  const [plan, before] = [currentPlan(state), state.revisions.at(-2)];
  const status = await statusOf(context, state);
  const failure = state.setback && `The last planning failed: ${state.setback.outcome.summary}`;
  return {
    version: 1,
    task: context.config.task.name,
    state: status.state,
    summary: failure ? `${status.summary}\n${failure}` : status.summary,
    plan_id: plan?.id,
    plan,
    changes: plan && before && revisionDiff(before, plan),
    feedback: state.feedback,
  };
}

/** The whole diff of a rehearsed plan, or of saved work. */
export async function savedDiff(options: StageOptions): Promise<Uint8Array> {
  const state = await (await openRun(options)).taskState.current();
  if (isOutcome(state)) throw new StageError(state);
  const work = latestWork(state);
  if (work) return patchOf(work);
  throw new StageError(
    invalid('There is no diff: the task has no rehearsed plan and no saved work. `runner show` gives its state.'),
  );
}
