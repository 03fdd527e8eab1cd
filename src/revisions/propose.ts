import path from 'node:path';
import { standingGrant } from '../approval/standing.ts';
import type { State } from '../approval/state.ts';
import { type ChangeSet, changesIn, savePatch } from '../changes/saved-patch.ts';
import { invalid, isOutcome, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { coversPath } from '../gate/scope.ts';
import type { Trees } from '../git/trees.ts';
import { remove, writeAtomic, writeJson } from '../os/files.ts';
import { draftOf, MAX_RENDERED } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { renderPlan } from '../plan/render.ts';
import { commandLine } from '../runtime/command-line.ts';
import type { RunContext } from '../runtime/context.ts';
import { aboutPlan, savePlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';
import { composePlan, type Proposal } from './compose.ts';

const SURELY_FITS = 3000;
const ROOM_FOR_DIFF = 5000;

/** Takes out the saved work that the paths do not cover. Left in the working tree, that could help the checks pass. */
async function keepCovered(
  { folder, emit }: RunContext,
  trees: Trees,
  { changes, paths }: Proposal,
): Promise<ChangeSet> {
  const listed = new Set(paths);
  const dropped = (await changesIn(trees, changes)).filter(({ path }) => !listed.has(path) && !coversPath(paths, path));
  if (dropped.length === 0) return changes;
  const tree = await trees.revert(changes.tree, dropped);
  writeAtomic(folder.discarded, await trees.patch(tree, changes.tree));
  const now = await trees.snapshot(changes.baseline);
  await trees.move(now.tree, await trees.revert(now.tree, dropped));
  const files = someOf(dropped.map((change) => change.path));
  const message = `The plan leaves out the saved work in ${files}, which is now only in ${folder.discarded}.`;
  emit({ type: 'warning', message });
  return { ...changes, tree };
}

/** What the new revision waits for. */
function awaiting(context: RunContext, state: State, plan: Plan): Outcome {
  const { config, thread, options, folder } = context;
  if (plan.question) {
    const answer = `${commandLine(context, 'reject')} ${plan.id} ${thread ? '' : '--feedback '}ANSWER`;
    const summary = `The model asks: ${plan.question}\nAnswer with: ${answer}`;
    return { status: 'needs_approval', reason: 'question', summary };
  }
  const standing = standingGrant(state, config.policy, context.now());
  const lead = thread ? 'Approve it with' : `Read ${path.relative(options.cwd, folder.planText)}, then`;
  const next = standing
    ? `The standing approval ${standing.rule} covers it, so \`runner act\` may go ahead.`
    : `${lead}: ${plan.approve_with} ${plan.id}`;
  if (!plan.amendment) return { status: 'planned', summary: `${plan.summary}\n${next}` };
  const summary = `Paused, with the work saved. ${plan.amendment.reason}\n${next}`;
  return { status: 'needs_approval', reason: 'amendment', summary };
}

/** Whether the plan would fit in a comment. Its diff always does, since that is cut to the room that is left. */
export async function fitsComment(run: Run, state: State, proposal: Proposal): Promise<boolean> {
  if (JSON.stringify(draftOf(proposal)).length < SURELY_FITS) return true;
  return (
    renderPlan(await composePlan(run, state, proposal)).length <=
    MAX_RENDERED - ROOM_FOR_DIFF * Number(proposal.note !== undefined)
  );
}

export const TOO_LONG = invalid(
  `The plan is longer than ${MAX_RENDERED} characters, so nobody could review it. Split the task.`,
);

/** Seals the next revision, makes it the current plan, and says what it waits for. */
export async function propose(run: Run, state: State, proposal: Proposal): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { folder, emit } = context;
  const { trees } = workspace;
  const { note, amendment, spent } = proposal;
  const changes = note === undefined || amendment ? proposal.changes : await keepCovered(context, trees, proposal);
  const work = note === undefined ? undefined : await savePatch(trees, changes, note);
  const plan = await composePlan(run, state, { ...proposal, changes }, work);
  if (renderPlan(plan).length > MAX_RENDERED) return TOO_LONG;

  const proposed = await taskState.advance({ type: 'propose', plan, work, spent });
  if (isOutcome(proposed)) return proposed;
  savePlan(folder, plan);
  if (folder.planFile !== folder.plan) writeJson(folder.planFile, plan);
  for (const outdated of [folder.approval, folder.attempt, folder.draft]) remove(outdated);
  emit({ type: 'plan_ready', ...aboutPlan(plan), summary: plan.question ?? plan.summary });
  return awaiting(context, proposed, plan);
}
