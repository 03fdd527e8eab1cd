import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { messageOf } from '../events/result.ts';

/** One run folder. A result that cannot be read has the status `unreadable`, and its `summary` says why. */
export interface Row {
  dir: string;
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

const unreadable = (dir: string, summary: string): Row => ({
  dir,
  task: null,
  stage: null,
  status: 'unreadable',
  summary,
  plan_id: null,
  denials: null,
  cost_usd: null,
});

function rowOf(dir: string, schema: ReturnType<typeof resultSchema>): Row {
  const parsed = schema.safeParse(JSON.parse(fs.readFileSync(path.join(dir, 'result.json'), 'utf8').trim()));
  if (!parsed.success) return unreadable(dir, 'result.json is not a result of version 1.');
  const { task, stage, status, reason, summary, plan_id = null, denied, usage, pr_url } = parsed.data;
  return {
    dir,
    task,
    stage,
    status,
    reason,
    summary,
    plan_id,
    denials: denied.length,
    cost_usd: usage.cost_usd,
    pr_url,
  };
}

const resultSchema = () =>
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
  });

/** A row for each run folder at or under the given folders, and one for each folder that gave none. */
export function findRuns(dirs: string[]): Row[] {
  const schema = resultSchema();

  function search(dir: string, depth: number): Row[] {
    try {
      const entries = fs.readdirSync(dir, { withFileTypes: true });
      const has = (name: string): boolean => entries.some((entry) => entry.name === name);
      if (has('result.json')) return [rowOf(dir, schema)];
      if (has('audit.jsonl'))
        return [unreadable(dir, 'There is no result.json: the run was killed or is still going.')];
      return entries
        .filter((entry) => depth < MAX_DEPTH && entry.isDirectory() && !SKIPPED.has(entry.name))
        .sort((a, b) => (a.name < b.name ? -1 : 1))
        .flatMap((entry) => search(path.join(dir, entry.name), depth + 1));
    } catch (error) {
      return [unreadable(dir, messageOf(error))];
    }
  }

  const rows = dirs.flatMap((given) => {
    const dir = path.basename(given) === 'result.json' ? path.dirname(given) : given;
    const found = search(dir, 0);
    return found.length > 0 ? found : [unreadable(dir, `No run folder is within ${MAX_DEPTH} levels of it.`)];
  });
  return [...new Map(rows.map((row) => [path.resolve(row.dir), row])).values()];
}
