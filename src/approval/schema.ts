import * as z from 'zod';
import { type Denial, type Outcome, REASONS, STATUSES } from '../core/result.ts';
import { record, type Shape, strings } from '../core/schema.ts';
import { CATEGORIES } from '../gate/policy.ts';
import type { Spent } from '../plan/budget.ts';
import { checkSchema, planSchema, requestShape, sandboxSchema, savedWorkShape, usageShape } from '../plan/schema.ts';
import type * as stored from './state.ts';

const trust = z.array(z.enum(CATEGORIES));

const outcomeShape: Shape<Outcome> = {
  status: z.enum(STATUSES),
  reason: z.enum(REASONS).optional(),
  summary: z.string(),
  repeated: z.boolean().optional(),
};

export const outcomeSchema = record(outcomeShape);

export const spentSchema = record<Spent>({ ...usageShape, minutes: z.number() });

const savedPatch = record<stored.SavedPatch>({
  ...savedWorkShape,
  patch: z.string(),
  head: z.string().optional(),
  lfs: z.record(z.string(), z.string()).optional(),
});

const planning = record<stored.PlanningRecord>({
  ...requestShape,
  base: z.string(),
  spent: spentSchema,
  work: savedPatch.optional(),
});

const approval = record<stored.Approval>({
  by: z.string(),
  at: z.string(),
  note: z.string(),
  trust,
  signature: z.string().optional(),
});

const grant = record<stored.Grant>({
  by: strings,
  via: z.enum(['file', 'signature', 'comment', 'standing']),
  rule: z.string().optional(),
  notes: strings,
  trust,
  diff_lines: z.number().optional(),
});

const lease = record<stored.Lease>({
  stage: z.enum(['plan', 'act']),
  holder: z.strictObject({
    id: z.string(),
    process: z.strictObject({ machine: z.string(), pid: z.number(), started: z.string() }).optional(),
  }),
  until: z.string(),
  worktree: z.boolean().optional(),
  planning: planning.optional(),
});

const denial = record<Denial>({
  tool_id: z.string(),
  subject: z.string(),
  rule: z.string(),
  source: z.string().optional(),
  reason: z.string(),
});

const acted = record<stored.ActRecord>({
  ...outcomeShape,
  checks: z.array(checkSchema).optional(),
  denied: z.array(denial).optional(),
  sandbox: sandboxSchema.optional(),
  model: z.string().optional(),
  report: z.string().optional(),
  checked_on: z.string().optional(),
  not_started: z.boolean().optional(),
});

const publication = record<stored.Publication>({
  branch: z.string(),
  commit: z.string(),
  base: z.string().optional(),
  revision: z.number().optional(),
  pr_url: z.string().optional(),
  audit_digest: z.string().optional(),
});

const setback = record<stored.Setback>({
  outcome: outcomeSchema,
  planning: planning.optional(),
  not_started: z.boolean().optional(),
});

const approvers = record<stored.ApproverRules>({
  permission: z.enum(['read', 'triage', 'write', 'maintain', 'admin']),
  users: strings,
  teams: strings,
  count: z.number(),
  self: z.boolean(),
  short: z.boolean().optional(),
});

const history = record<stored.TaskHistory>({
  planned_at: z.string().optional(),
  task_file: z.string().optional(),
  trail: z.hash('sha256').optional(),
  approvers: z.array(approvers).optional(),
});

export const stateSchema = record<stored.State>({
  version: z.literal(1),
  phase: z.enum(['empty', 'idle', 'proposed', 'rejected', 'closed', 'acting', 'stopped', 'done', 'published']),
  revisions: z.array(planSchema),
  retired: strings,
  approvals: z.array(approval),
  feedback: z.array(z.strictObject({ plan_id: z.string(), by: z.string(), text: z.string() })),
  lease: lease.optional(),
  grant: grant.optional(),
  spent: spentSchema,
  approved_work: savedPatch.optional(),
  work: savedPatch.optional(),
  acted: acted.optional(),
  publication: publication.optional(),
  thread: z.strictObject({ issue: z.number().optional(), handled: z.array(z.number()).optional() }).optional(),
  base: z.string().optional(),
  setback: setback.optional(),
  history: history.optional(),
  worktree: z.boolean().optional(),
});
