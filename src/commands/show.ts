import { livePlanIn } from '../approval/machine.ts';
import { currentPlan, type Phase, type State } from '../approval/state.ts';
import { isOutcome } from '../core/result.ts';
import type { Plan } from '../plan/plan.ts';
import { revisionDiff } from '../plan/revision.ts';
import type { StageOptions } from '../runtime/options.ts';
import { grantOf } from '../stages/acting/admit.ts';
import { commandLine } from '../stages/planning/propose.ts';
import { openProject, type Project } from '../stages/session/project.ts';
import { readState } from '../stages/session/state.ts';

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

async function standing(project: Project, state: State): Promise<Pick<Overview, 'state' | 'summary'>> {
  const { phase, acted, publication } = state;
  const plan = livePlanIn(state, undefined, ['proposed'], project.now());
  if (isOutcome(plan)) {
    const where = phase === 'published' && `Published to ${publication?.pr_url ?? publication?.branch}.`;
    const ended = acted && `Act ended ${acted.status}${acted.reason ? ` (${acted.reason})` : ''}: ${acted.summary}`;
    const over =
      (phase === 'done' || phase === 'published' || phase === 'stopped') && [ended, where].filter(Boolean).join('\n');
    return { state: plan.reason === 'expired' ? 'expired' : phase, summary: over || plan.summary };
  }
  const grant = await grantOf(project, state, plan);
  if (isOutcome(grant)) return { state: phase, summary: grant.summary };
  const by = grant.by.join(', ') || `the standing approval ${grant.rule}`;
  return { state: 'approved', summary: `Approved by ${by}. Carry it out with: ${commandLine(project, 'act')}` };
}

/** Only reads, so it takes no lock and leaves no record. */
export async function show(options: StageOptions): Promise<Overview> {
  const project = await openProject(options);
  const state = await readState(project);
  const [plan, before] = [currentPlan(state), state.revisions.at(-2)];
  return {
    version: 1,
    task: project.config.task.name,
    ...(await standing(project, state)),
    plan_id: plan?.id,
    plan,
    changes: plan && before && revisionDiff(before, plan),
    feedback: state.feedback,
  };
}
