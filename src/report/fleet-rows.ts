import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readTrail } from '../audit/read.ts';
import { verifyTrail } from '../audit/verify.ts';
import { once } from '../config/fields.ts';
import { parseOrNothing } from '../config/json.ts';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';
import { tallyOf } from '../events/tally.ts';
import { errorCode } from '../os/files.ts';

/** One run folder. With the status `unreadable` or `broken_trail`, its `summary` says what is wrong. */
export interface RunRow {
  dir: string;
  repository: string | null;
  /** The pull request, or else the thread, or else the CI run. */
  url: string | null;
  approved_by: string[];
  task: string | null;
  stage: string | null;
  status: string;
  reason?: string;
  summary: string;
  plan_id: string | null;
  denials: number | null;
  cost_usd: number | null;
  pr_url?: string;
}

const MAX_DEPTH = 8;
const SKIPPED = new Set(['.git', 'node_modules']);

const unreadable = (dir: string, summary: string): RunRow => ({
  dir,
  repository: null,
  url: null,
  approved_by: [],
  task: null,
  stage: null,
  status: 'unreadable',
  summary,
  plan_id: null,
  denials: null,
  cost_usd: null,
});

/** A recorded decision is shown as such, since no work has succeeded yet. */
const DECISIONS: Record<string, string> = { approve: 'approved', reject: 'rejected' };

/** A result is the last stage's alone. The trail has them all, so it gives the sums. */
async function historyOf(trail: string, intact: number): Promise<ReturnType<typeof tallyOf>> {
  const events: RunEvent[] = [];
  for await (const record of readTrail(trail)) if (events.length < intact) events.push(record as RunEvent);
  return tallyOf(events);
}

async function rowOf(dir: string): Promise<RunRow> {
  const parsed = resultSchema().safeParse(parseOrNothing(fs.readFileSync(path.join(dir, 'result.json'), 'utf8')));
  if (!parsed.success) return unreadable(dir, 'result.json is damaged, or is not a result of version 1.');
  const { task, stage, status, reason, summary, pr_url } = parsed.data;
  const trail = path.join(dir, 'audit.jsonl');
  const verified = fs.existsSync(trail) ? await verifyTrail(trail, parsed.data.audit_digest) : undefined;
  const history = verified && (await historyOf(trail, verified.records));
  const { plan_id, denied, usage } = history ?? parsed.data;
  const { repository, thread_url, ci_run_url, approved_by } = { ...history, ...parsed.data };
  const row: RunRow = {
    dir,
    repository: repository ?? null,
    url: pr_url ?? history?.pr_url ?? thread_url ?? ci_run_url ?? null,
    approved_by: approved_by ?? [],
    task,
    stage,
    status: (status === 'succeeded' && DECISIONS[stage]) || status,
    reason,
    summary,
    plan_id: parsed.data.plan_id ?? plan_id ?? null,
    denials: denied.length,
    cost_usd: usage.cost_usd,
    pr_url,
  };
  return verified && !verified.ok
    ? { ...row, status: 'broken_trail', reason: row.status, summary: verified.message }
    : row;
}

const resultSchema = once(() =>
  z.object({
    version: z.literal(1),
    task: z.string(),
    stage: z.string(),
    status: z.string(),
    reason: z.string().optional(),
    summary: z.string(),
    plan_id: z.string().optional(),
    denied: z.array(z.unknown()),
    usage: z.object({ cost_usd: z.number().nullable() }),
    pr_url: z.string().optional(),
    thread_url: z.string().optional(),
    ci_run_url: z.string().optional(),
    repository: z.string().optional(),
    approved_by: z.array(z.string()).optional(),
    audit_digest: z.string().optional(),
  }),
);

async function search(dir: string, depth: number): Promise<RunRow[]> {
  try {
    const entries = fs.readdirSync(dir, { withFileTypes: true });
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (has('result.json')) return [await rowOf(dir)];
    if (has('audit.jsonl')) return [unreadable(dir, 'There is no result.json: the run was killed or is still going.')];
    const folders = entries.filter((entry) => depth < MAX_DEPTH && entry.isDirectory() && !SKIPPED.has(entry.name));
    const rows: RunRow[] = [];
    for (const name of folders.map((entry) => entry.name).sort()) {
      rows.push(...(await search(path.join(dir, name), depth + 1)));
    }
    return rows;
  } catch (error) {
    return [unreadable(dir, errorCode(error) === 'ENOENT' ? 'There is no such folder.' : messageOf(error))];
  }
}

/** A row for each run folder at or under the given folders, and one for each folder that gave none. */
export async function findRuns(dirs: string[]): Promise<RunRow[]> {
  if (!dirs.some((dir) => fs.existsSync(dir))) {
    throw new StageError(invalid(`There is no folder ${someOf(dirs)}. Name run folders, or folders that hold them.`));
  }
  const rows: RunRow[] = [];
  for (const given of dirs) {
    const dir = path.basename(given) === 'result.json' ? path.dirname(given) : given;
    const found = await search(dir, 0);
    rows.push(...(found.length > 0 ? found : [unreadable(dir, `No run folder is within ${MAX_DEPTH} levels of it.`)]));
  }
  return [...new Map(rows.map((row) => [path.resolve(row.dir), row])).values()];
}
