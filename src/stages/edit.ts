import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { planIn } from '../approval/machine.ts';
import { locatePatch, snapshotWith } from '../changes/saved-patch.ts';
import { openDocument, validate } from '../config/document.ts';
import { canonicalJson } from '../core/digest.ts';
import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { checkScope, coversPath } from '../gate/scope.ts';
import { remove, writeAtomic } from '../os/files.ts';
import { draftOf, draftShape, isEmpty, literalGlob, without } from '../plan/draft.ts';
import type { Draft, Plan } from '../plan/plan.ts';
import { draftText } from '../plan/revision.ts';
import { staleness } from '../revisions/basis.ts';
import { propose } from '../revisions/propose.ts';
import { changedFields } from '../revisions/revises.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext, workspaceRules } from '../runtime/gate-context.ts';
import type { EditOptions } from '../runtime/options.ts';
import { actorOf } from '../runtime/origin.ts';
import { readIntactPlan } from '../runtime/plan-file.ts';
import type { Run } from '../runtime/run.ts';

/** The file with the person's changes: the one they named, the plan file that they changed, or one made for the editor. */
async function changesFile(
  { options, folder }: RunContext,
  plan: Plan,
  { from, editor }: EditOptions,
): Promise<string | undefined> {
  if (from !== undefined) return path.resolve(options.cwd, from);
  // An intact plan is nobody's change, even if another machine has since sealed a later one.
  if (fs.existsSync(folder.planFile) && !(await readIntactPlan(folder.planFile))) return folder.planFile;
  if (!editor) return undefined;
  // A draft that was refused is still there, to be fixed.
  if (!fs.existsSync(folder.draft)) writeAtomic(folder.draft, draftText(plan));
  await editor(folder.draft);
  return folder.draft;
}

/** A field that the file leaves out stays as it is. The runner's own fields may be there, but unchanged. */
async function readDraft(file: string, shown: string, plan: Plan): Promise<Draft> {
  const document = await openDocument(file, shown);
  const written: Record<string, unknown> = Object(document.value);
  const shape = draftShape(plan.rehearsal !== undefined);
  const sealed: Record<string, unknown> = { ...plan };
  const runners = Object.keys(sealed).filter((key) => !(key in shape));
  const problems = runners
    .filter((key) => key in written && canonicalJson(written[key]) !== canonicalJson(sealed[key]))
    .map((key) => ({
      key: [key],
      message: `The runner sets "${key}". Undo this, and change the task or the policy instead.`,
    }));
  const value = Object.fromEntries(
    Object.entries({ ...draftOf(plan), ...written }).filter(([key]) => !runners.includes(key)),
  );
  return validate({ ...document, value }, z.strictObject(shape), problems);
}

/** `paths` can only take files out of a rehearsed diff, and the checks have not been run on what is left. */
function narrowed({ rehearsal, work }: Plan, { paths }: Draft): Partial<Plan> {
  if (!rehearsal || !work) return {};
  const kept = work.files.filter((file) => coversPath(paths, file));
  const untried = kept.length < work.files.length && { rehearsal: { ...rehearsal, checks: [] }, proof: undefined };
  return { paths: kept.map(literalGlob), ...untried };
}

/** Why no act could carry the draft out. */
async function problemsOf({ context, workspace }: Run, plan: Plan, draft: Draft): Promise<string[]> {
  const gate = { ...actContext(await workspaceRules(context, workspace)), sandboxed: plan.sandbox !== 'none' };
  if (!plan.rehearsal) {
    const { unpatchablePaths } = await import('../tools/git/unpatchable.ts');
    const where = { workspace: workspace.root, signal: context.signal };
    return [...checkScope(draft, gate), ...(await unpatchablePaths(draft.paths, context, where))];
  }
  const files = plan.work?.files ?? [];
  const unknown = without(draft, plan).paths.filter((entry) => !files.some((file) => coversPath([entry], file)));
  return [
    ...checkScope({ ...draft, paths: [] }, gate),
    ...unknown.map(
      (entry) => `paths: ${JSON.stringify(entry)}: It is not in the diff, and files can only be taken out.`,
    ),
    ...(isEmpty(draft) ? ['paths: Nothing would be left to do. Use `runner reject` instead.'] : []),
  ];
}

/** Seals a person's changes as a new revision, which needs its own approval. */
export async function edit(run: Run, editing: EditOptions): Promise<Outcome> {
  const { context, workspace, taskState } = run;
  const { options, folder } = context;
  // A changed plan file is no fault here: it is what there is to seal.
  const current = await taskState.current();
  const state = isOutcome(current) ? await taskState.stored() : current;
  const plan = planIn(state, undefined, ['proposed', 'rejected', 'closed']);
  if (isOutcome(plan)) return plan;
  const file = await changesFile(context, plan, editing);
  if (!file) {
    const next = `Change ${folder.planFile}, name a file with --from, or run this on a terminal.`;
    return invalid(`There is nothing to seal. ${next}`);
  }

  const shown = path.relative(options.cwd, file);
  const draft = await readDraft(file, shown, plan);
  if (canonicalJson(draft) === canonicalJson(draftOf(plan))) {
    remove(folder.draft);
    return invalid(`${shown} changes nothing in revision ${plan.revision}, which stays as it is.`);
  }
  const problems = await problemsOf(run, plan, draft);
  if (problems.length > 0) return invalid([`${shown} asks for what cannot be done:`, ...problems].join('\n'));

  const changes = await locatePatch(workspace.trees, await snapshotWith(workspace.trees, state.work), state.work);
  if (!changes) return refused('stale', "The plan's saved work no longer applies. Make a new plan with `runner plan`.");
  // Sealing it on today's files would pass old findings off as fresh.
  const stale = await staleness(context, workspace, plan, changes);
  if (stale) return stale;
  const fields = changedFields(plan, draft);
  context.emit({ type: 'plan_edited', plan_id: plan.id, by: await actorOf(options.env, workspace.git), fields });
  // An edit may change anything, so an edited amendment is shown whole, like a first plan.
  const whole = { ...plan, ...draft, ...narrowed(plan, draft), amendment: undefined, question: undefined };
  return propose(run, state, { ...whole, read: plan.basis.read, changes, note: plan.work?.note, spent: state.spent });
}
