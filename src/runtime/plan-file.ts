import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { parseOrNothing } from '../config/json.ts';
import { invalid, type Outcome, refused } from '../core/result.ts';
import { fits } from '../core/schema.ts';
import type { AboutPlan } from '../events/event.ts';
import { jsonText, readIfExists, remove, writeAtomic, writeJson } from '../os/files.ts';
import { scopeOf } from '../plan/draft.ts';
import { isIntact } from '../plan/id.ts';
import type { Plan } from '../plan/plan.ts';
import { renderPlan } from '../plan/render.ts';
import { planSchema } from '../plan/schema.ts';
import type { RunContext } from './context.ts';
import type { RunFolder } from './run-folder.ts';

export const tooNew = (what: string): Outcome =>
  invalid(`${what} was written by a newer gated-runner. Upgrade this one.`);

/** The plan in a file, unless it has been changed since it was sealed. */
export async function readPlanFile(file: string): Promise<Plan | Outcome> {
  // Only a file that a person has saved again needs the reader that knows every encoding.
  const value =
    parseOrNothing(readIfExists(file)?.toString() ?? '') ??
    (await readDocument(file, z.looseObject({})).catch(() => undefined));
  const sealed = isIntact(Object(value));
  if (sealed && fits(planSchema, value)) return value;
  if (sealed && Object(value).version !== 1) return tooNew(file);
  const cause = sealed
    ? 'is not a plan that this gated-runner could have made'
    : 'has been changed since it was sealed';
  const next = 'Seal a change that you meant with `runner edit`, or make a new plan with `runner plan`.';
  return refused('tampered', `${file} ${cause}. ${next}`);
}

export async function readIntactPlan(file: string): Promise<Plan | undefined> {
  const plan = await readPlanFile(file);
  return 'id' in plan ? plan : undefined;
}

export function savePlan(folder: RunFolder, plan: Plan): void {
  if (readIfExists(folder.plan)?.toString() === jsonText(plan) && fs.existsSync(folder.planText)) return;
  writeJson(path.join(folder.revisions, `${plan.revision}.json`), plan);
  writeAtomic(folder.planText, renderPlan(plan));
  if (plan.work?.patch) writeAtomic(folder.planDiff, Buffer.from(plan.work.patch, 'base64'));
  else remove(folder.planDiff);
  writeJson(folder.plan, plan);
}

export const aboutPlan = (plan: Plan): AboutPlan => ({
  plan_id: plan.id,
  revision: plan.revision,
  scope: scopeOf(plan),
  requested_by: plan.requested_by,
  base_commit: plan.basis.commit,
});

/** From here on the stage's events and files are about this plan. */
export function loadPlan({ folder, events, emit }: RunContext, plan: Plan): void {
  savePlan(folder, plan);
  if (events.some((event) => 'plan_id' in event && event.plan_id === plan.id)) return;
  emit({ type: 'plan_loaded', ...aboutPlan(plan) });
}
