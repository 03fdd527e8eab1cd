import * as z from 'zod';
import type { Check, Usage } from '../core/result.ts';
import { record, type Shape, strings } from '../core/schema.ts';
import type { Amendment, Basis, Limits, Plan, PlanRequest, Rehearsal, Revises, SavedWork, Scope } from './plan.ts';

const texts = z.record(z.string(), z.string());

const scope: Shape<Scope> = { commands: strings, paths: strings, hosts: strings, tools: strings };

export const checkSchema = record<Check>({
  command: z.string(),
  exit_code: z.number(),
  output: z.string(),
  problem: z.string().optional(),
});

export const usageShape: Shape<Usage> = {
  requests: z.number(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  cache_read_tokens: z.number(),
  cache_write_tokens: z.number(),
  cost_usd: z.number().nullable(),
};

export const sandboxSchema = z.enum(['bubblewrap', 'none']);

export const requestShape: Shape<PlanRequest> = { inputs: texts, request: z.string(), requested_by: strings };

export const savedWorkShape: Shape<SavedWork> = {
  digest: z.string(),
  files: strings,
  lines: z.number(),
  note: z.string(),
};

const budget = record<Limits>({
  iterations: z.number(),
  tool_calls_per_iteration: z.number(),
  tokens: z.number(),
  cost_usd: z.number().optional(),
  minutes: z.number(),
});

const basis = record<Basis>({
  repository: z.string(),
  commit: z.string(),
  uncommitted: texts,
  read: strings,
  files: texts,
  tree: z.string(),
  pinned: z.boolean(),
  task: z.string(),
  policy: z.string(),
  instructions: z.string(),
});

const revises = record<Revises>({
  revision: z.number(),
  feedback: z.array(z.strictObject({ by: z.string(), text: z.string() })),
  fields: strings,
  patch: z.string().optional(),
});

export const planSchema = record<Plan>({
  version: z.literal(1),
  id: z.string(),
  renderer: z.literal([1, 2]).optional(),
  task: z.string(),
  revision: z.number(),
  approve_with: z.string(),
  short: z.literal(true).optional(),
  summary: z.string(),
  findings: z.string(),
  steps: strings,
  ...scope,
  ...requestShape,
  checks: strings,
  evidence: z.array(checkSchema),
  risks: strings,
  beyond: strings,
  allows: strings.optional(),
  sandbox: sandboxSchema,
  publish: z.enum(['pull_request', 'push', 'none']),
  budget,
  expires: z.string(),
  amendment: record<Amendment>({ ...scope, of: z.string(), reason: z.string(), budget: z.boolean() }).optional(),
  question: z.string().optional(),
  work: z.strictObject({ ...savedWorkShape, patch: z.string().optional() }).optional(),
  rehearsal: record<Rehearsal>({ checks: z.array(checkSchema), output: z.unknown().optional() }).optional(),
  agent: z.string().optional(),
  proof: z.enum(['fails_without_change', 'passes_without_change']).optional(),
  revises: revises.optional(),
  setup: strings.optional(),
  setup_env: strings.optional(),
  services: z.array(z.number()).optional(),
  target: z.string().optional(),
  planner: z.strictObject({ model: z.string(), usage: record(usageShape), run: z.string().optional() }).optional(),
  approvals: z.number().optional(),
  basis,
});
