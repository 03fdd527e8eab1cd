import path from 'node:path';
import { standingGrant } from '../../approval/standing.ts';
import { currentPlan, type SavedPatch, type State } from '../../approval/state.ts';
import { invalid, type Outcome, StageError } from '../../core/result.ts';
import { shellWord } from '../../core/shell-word.ts';
import { someOf } from '../../core/wording.ts';
import { beyondPlan } from '../../gate/describe.ts';
import { coversPath } from '../../gate/scope.ts';
import { remove, writeAtomic, writeJson } from '../../os/files.ts';
import type { Spent } from '../../plan/budget.ts';
import { draftOf, MAX_RENDERED } from '../../plan/draft.ts';
import { seal } from '../../plan/id.ts';
import type { Draft, Plan } from '../../plan/plan.ts';
import { renderPlan } from '../../plan/render.ts';
import { risksOf } from '../../plan/risks.ts';
import { type ChangeSet, workOf } from '../acting/work.ts';
import type { Project } from '../session/project.ts';
import { savePlan } from '../session/run-folder.ts';
import type { Session } from '../session/session.ts';
import { advance } from '../session/state.ts';
import { basisOf } from './basis.ts';

const HOUR_MS = 3_600_000;
const REPLACES = 'Its result replaces the one that is not yet merged in';

/** What differs between a first plan, an edited one and an amendment. The runner adds the rest. */
export interface Proposal
  extends Draft,
    Pick<Plan, 'inputs' | 'request' | 'requested_by' | 'evidence' | 'sandbox' | 'budget' | 'amendment' | 'question'> {
  span: ChangeSet;
  /** The files that planning read, relative to the workspace. */
  read: string[];
  /** With a note, the span's changes go with the plan as saved work. */
  note?: string;
  spent?: Spent;
}

/** The command with the flags that a later stage must repeat to find this plan. */
export function commandLine({ options, thread }: Project, verb: string): string {
  if (thread) return `/runner ${verb}`;
  const { task, workspace, dir, store, planFile, approvalFile, policy = [] } = options;
  const flags = Object.entries({ workspace, dir, store, 'plan-file': planFile, 'approval-file': approvalFile });
  const given = [...flags, ...policy.map((layer) => ['policy', layer])].flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  return ['runner', verb, task, ...given, ...(options.yes ? ['--yes'] : [])].map(shellWord).join(' ');
}

/** An expiry in days falls on the hour: it reads better, and the same plan made twice running has the same id. */
function expiryOf({ config, now }: Project): string {
  const life = Math.min(...config.policy.map((layer) => layer.approvals.expires)) * 1000;
  const end = now() + life;
  return new Date(life >= 24 * HOUR_MS ? end - (end % HOUR_MS) : end).toISOString();
}

function beyond({ config }: Project): string[] {
  const { hosts } = config.task;
  return [...beyondPlan(config.policy), ...(hosts.length > 0 ? [`the checks may reach ${hosts.join(', ')}`] : [])];
}

/** The span without the work that the paths do not cover. Left in the working tree, that could help the checks pass. */
async function narrowed({ trees, folder, emit }: Session, span: ChangeSet, paths: string[]): Promise<ChangeSet> {
  const dropped = (await trees.changes(span.baseline.tree, span.tree)).filter(
    (change) => !coversPath(paths, change.path),
  );
  if (dropped.length === 0) return span;
  const tree = await trees.revert(span.tree, dropped);
  writeAtomic(folder.discarded, await trees.patch(tree, span.tree));
  const now = await trees.snapshot(span.baseline);
  await trees.move(now.tree, await trees.revert(now.tree, dropped));
  const files = someOf(dropped.map((change) => change.path));
  emit({
    type: 'warning',
    message: `The plan leaves out the saved work in ${files}, which is now only in ${folder.discarded}.`,
  });
  return { ...span, tree };
}

/** A task has one branch, so a new result takes the place of one that is still open there. */
async function replacing(session: Session, state: State): Promise<string[]> {
  if (state.phase !== 'published') return currentPlan(state)?.risks.filter((risk) => risk.startsWith(REPLACES)) ?? [];
  const open = await (await import('../../publishing/merged.ts')).awaitsMerge(session).catch(() => true);
  return open ? [`${REPLACES} ${state.publication?.pr_url ?? state.publication?.branch}`] : [];
}

async function compose(session: Session, state: State, proposal: Proposal): Promise<{ plan: Plan; work?: SavedPatch }> {
  const { config, thread, redactor } = session;
  const { task } = config;
  const { span, read, note, inputs, request, requested_by, evidence, sandbox, budget, amendment, question } = proposal;
  const draft = draftOf(proposal);
  const work =
    note === undefined
      ? undefined
      : await workOf(session, amendment ? span : await narrowed(session, span, draft.paths), note);
  const body = {
    version: 1 as const,
    task: task.name,
    revision: (currentPlan(state)?.revision ?? 0) + 1,
    ...draft,
    amendment,
    question,
    inputs,
    request,
    requested_by,
    checks: task.verify,
    evidence,
    risks: [
      ...(await replacing(session, state)),
      ...risksOf(draft, task.verify),
      ...(thread?.risks?.({ paths: draft.paths, publish: task.publish }) ?? []),
    ],
    beyond: beyond(session),
    sandbox,
    publish: task.publish === 'none' ? task.publish : (thread?.publish ?? task.publish),
    budget,
    expires: expiryOf(session),
    approve_with: commandLine(session, 'approve'),
    work: work && { digest: work.digest, files: work.files, lines: work.lines, note: work.note },
  };
  return {
    plan: seal({ ...redactor.value(body), basis: await basisOf(session, span.baseline, read, draft.paths) }),
    work,
  };
}

/** Seals the next revision, makes it the current plan, and says what it waits for. */
export async function propose(session: Session, state: State, proposal: Proposal): Promise<Outcome> {
  const { folder, config, emit } = session;
  const { plan, work } = await compose(session, state, proposal);
  if (renderPlan(plan).length > MAX_RENDERED) {
    throw new StageError(
      invalid(`The plan is longer than ${MAX_RENDERED} characters, so nobody could review it. Split the task.`),
    );
  }
  await advance(session, { type: 'propose', plan, work, spent: proposal.spent });
  savePlan(folder, plan);
  if (folder.planFile !== folder.plan) writeJson(folder.planFile, plan);
  remove(folder.approval);
  remove(folder.attempt);
  remove(folder.draft);
  emit({ type: 'plan_ready', plan_id: plan.id, revision: plan.revision, summary: plan.question ?? plan.summary });

  const approve = `${plan.approve_with} ${plan.id}`;
  if (plan.question) {
    const answer = session.thread
      ? `/runner reject ${plan.id} ANSWER`
      : `${commandLine(session, 'reject')} ${plan.id} --feedback ANSWER`;
    return {
      status: 'needs_approval',
      reason: 'question',
      summary: `The model asks: ${plan.question}\nAnswer with: ${answer}`,
    };
  }
  const standing = standingGrant(plan, config.policy, session.now());
  const next = standing
    ? `The standing approval ${standing.rule} covers it, so \`runner act\` may go ahead.`
    : session.thread
      ? `Approve it with: ${approve}`
      : `Read ${path.relative(session.options.cwd, folder.planText)}, then: ${approve}`;
  if (!plan.amendment) return { status: 'planned', summary: `${plan.summary}\n${next}` };
  return {
    status: 'needs_approval',
    reason: 'amendment',
    summary: `Paused, with the work saved. ${plan.amendment.reason}\n${next}`,
  };
}
