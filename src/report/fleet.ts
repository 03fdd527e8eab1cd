import { plain, plainJson } from '../core/plain.ts';
import { count } from '../core/wording.ts';
import { code, prose, table } from '../plan/markdown.ts';
import { link } from './blocks.ts';
import { findRuns, type RunRow } from './fleet-rows.ts';
import { columns, cost, oneLine, statusOf } from './format.ts';

interface Totals {
  runs: number;
  statuses: Record<string, number>;
  denials: number;
  /** The sum of the costs that are known. */
  cost_usd: number;
  unknown_costs: number;
}

const HEAD = ['Run', 'Repository', 'Task', 'Stage', 'Status', 'Plan', 'Denials', 'Cost', 'Approved by', 'Link'];

function totalsOf(rows: RunRow[]): Totals {
  const statuses = new Map<string, number>();
  for (const { status } of rows) statuses.set(status, (statuses.get(status) ?? 0) + 1);
  const sum = (field: 'denials' | 'cost_usd'): number => rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  return {
    runs: rows.length,
    statuses: Object.fromEntries([...statuses].sort(([, a], [, b]) => b - a)),
    denials: sum('denials'),
    cost_usd: Number(sum('cost_usd').toFixed(6)),
    unknown_costs: rows.filter((row) => row.cost_usd === null).length,
  };
}

function headline({ runs, statuses, denials, cost_usd, unknown_costs }: Totals): string {
  const byStatus = Object.entries(statuses).map(([status, number]) => `${number} ${oneLine(status)}`);
  const unknown = unknown_costs > 0 ? `, and unknown for ${count(unknown_costs, 'run')}` : '';
  const spent = unknown_costs === runs ? 'unknown' : `${cost(cost_usd)}${unknown}`;
  return `${count(runs, 'run')}: ${byStatus.join(', ')}. ${count(denials, 'denial')}. Cost ${spent}.`;
}

const cellsOf = (row: RunRow): string[] =>
  [
    row.dir,
    row.repository,
    row.task,
    row.stage,
    statusOf(row),
    row.plan_id,
    row.denials,
    cost(row.cost_usd),
    row.approved_by.join(', ') || null,
    row.url,
  ].map((cell) => oneLine(String(cell ?? '-')));

/** One table of the results at or under `dirs`. */
export async function renderFleet(dirs: string[], format: 'text' | 'markdown' | 'json'): Promise<string> {
  const runs = await findRuns(dirs);
  const totals = totalsOf(runs);
  if (format === 'json') return plainJson({ version: 1, totals, runs }, 2);

  const rows = runs.map(cellsOf);
  const problems = runs
    .filter((row) => row.status === 'unreadable' || row.status === 'broken_trail')
    .map((row) => oneLine(`${row.dir}: ${row.summary}`, 500));
  const marked = (row: string[]): string[] =>
    row.map((cell, column) => (column === 0 ? code(cell) : column === HEAD.length - 1 ? link(cell) : prose(cell)));
  const blocks =
    format === 'text'
      ? [columns([HEAD, ...rows]), problems.join('\n'), headline(totals)]
      : [prose(headline(totals)), table(HEAD, rows.map(marked)), problems.map((text) => `- ${prose(text)}`).join('\n')];
  return plain(blocks.filter(Boolean).join('\n\n'));
}
