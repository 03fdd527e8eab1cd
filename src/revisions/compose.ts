import { currentPlan, type SavedPatch, type State } from '../approval/state.ts';
import { type ChangeSet, patchOf } from '../changes/saved-patch.ts';
import { agentName } from '../config/agent.ts';
import { allowsShort } from '../forge/verdict.ts';
import { beyondPlan, unlisted } from '../gate/unlisted.ts';
import { allowsOf } from '../plan/allows.ts';
import type { Spent } from '../plan/budget.ts';
import { diffRisks } from '../plan/diff-risks.ts';
import { draftOf, MAX_PATCH_BYTES } from '../plan/draft.ts';
import { installRisk } from '../plan/feasibility.ts';
import { seal } from '../plan/id.ts';
import type { Draft, Plan, PlanRequest } from '../plan/plan.ts';
import { NEWEST_RENDERER } from '../plan/render.ts';
import { risksOf } from '../plan/risks.ts';
import { targetBranch } from '../publishing/target.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { basisOf } from './basis.ts';
import { revisesOf } from './revises.ts';

const HOUR_MS = 3_600_000;
const REPLACES = 'Its result replaces the one that is not yet merged in';

/** What differs between a first plan, an edited one and an amendment. The runner adds the rest. */
export interface Proposal
  extends Draft,
    PlanRequest,
    Pick<Plan, 'evidence' | 'sandbox' | 'budget' | 'amendment' | 'question' | 'rehearsal' | 'proof' | 'planner'> {
  changes: ChangeSet;
  /** The files that planning read, relative to the workspace. */
  read: string[];
  /** With a note, the changes go with the plan as saved work. */
  note?: string;
  spent?: Spent;
}

/** An expiry in days falls on the hour: it reads better, and the same plan made twice running has the same id. */
function expiryOf({ config, now }: RunContext): string {
  const life = Math.min(...config.policy.map((layer) => layer.approvals.expires)) * 1000;
  const end = now() + life;
  return new Date(life >= 24 * HOUR_MS ? end - (end % HOUR_MS) : end).toISOString();
}

/** A task has one branch, so a new result takes the place of one that is still open there. */
async function replacementRisk(run: Run, state: State): Promise<string[]> {
  if (state.phase !== 'published') return currentPlan(state)?.risks.filter((risk) => risk.startsWith(REPLACES)) ?? [];
  const { awaitsMerge } = await import('../publishing/merged.ts');
  const open = await awaitsMerge(run.context, run.workspace.git, state).catch(() => true);
  return open ? [`${REPLACES} ${state.publication?.pr_url ?? state.publication?.branch}`] : [];
}

/** The next revision, sealed. */
export async function composePlan(run: Run, state: State, proposal: Proposal, work?: SavedPatch): Promise<Plan> {
  const { context, workspace } = run;
  const { config, thread, redactor } = context;
  const { task, policy } = config;
  const { changes, read, inputs, request, requested_by, evidence, sandbox, budget, amendment, question } = proposal;
  const { rehearsal, proof, planner } = proposal;
  const draft = draftOf(proposal);
  const patch = work && patchOf(work);
  const [revises, target] = await Promise.all([
    revisesOf(workspace.trees, state, draft, changes, work !== undefined),
    targetBranch(context, workspace),
  ]);
  const body = redactor.value<Omit<Plan, 'id' | 'basis'>>({
    version: 1,
    renderer: NEWEST_RENDERER,
    task: task.name,
    revision: (currentPlan(state)?.revision ?? 0) + 1,
    ...draft,
    ...{ amendment, question, inputs, request, requested_by, evidence, sandbox, budget },
    ...{ rehearsal, proof, planner, target, setup: task.setup, setup_env: task.setup_env, services: task.services },
    agent: task.agent && agentName(task.agent),
    approvals: Math.max(...policy.map((layer) => layer.approvals.count)),
    short: (thread && allowsShort(policy)) || undefined,
    checks: task.verify,
    risks: [
      ...(await replacementRisk(run, state)),
      ...(context.config.risks ?? []),
      ...(patch && patch.length <= MAX_PATCH_BYTES ? diffRisks(patch.toString(), task.verify) : []),
      // A diff says more than its paths do.
      ...risksOf(rehearsal ? { ...draft, paths: [] } : draft, task.verify),
      ...(sandbox === 'none' ? [] : installRisk(draft, task.verify)),
      ...(thread?.risks({ paths: draft.paths, publish: task.publish }) ?? []),
    ],
    beyond: [
      ...beyondPlan(unlisted(policy, task)),
      ...(task.hosts.length > 0 ? [`the checks may reach ${task.hosts.join(', ')}`] : []),
    ],
    allows: allowsOf({ ...draft, sandbox }, policy, { ...task, rehearse: rehearsal !== undefined }),
    publish: task.publish === 'none' ? task.publish : (thread?.publish ?? task.publish),
    expires: expiryOf(context),
    approve_with: commandLine(context, 'approve'),
    work: work && { digest: work.digest, files: work.files, lines: work.lines, note: work.note },
  });
  return seal({
    ...body,
    // The patches are added after redaction, which would break them. A patch that holds a secret never gets this far.
    work: body.work && { ...body.work, patch: patch && patch.length <= MAX_PATCH_BYTES ? work.patch : undefined },
    revises,
    basis: await basisOf(context, workspace, { at: changes.baseline, read, paths: draft.paths }),
  });
}
