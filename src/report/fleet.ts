import { plain, plainJson } from '../core/plain.ts';
import { count } from '../core/wording.ts';
import { code, prose, table } from '../plan/markdown.ts';
import { findRuns, type RunRow } from './fleet-rows.ts';
import { cost, oneLine, statusOf } from './format.ts';

interface Totals {
  runs: number;
  statuses: Record<string, number>;
  denials: number;
  /** The sum of the costs that are known. */
  cost_usd: number;
  unknown_costs: number;
}

const HEAD = ['Run', 'Task', 'Stage', 'Status', 'Plan', 'Denials', 'Cost'];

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
  [row.dir, row.task, row.stage, statusOf(row), row.plan_id, row.denials, cost(row.cost_usd)].map((cell) =>
    oneLine(String(cell ?? '-')),
  );

function columns(rows: string[][]): string {
  const widths = HEAD.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** One table of the results at or under `dirs`. */
export async function renderFleet(dirs: string[], format: 'text' | 'markdown' | 'json'): Promise<string> {
  const runs = await findRuns(dirs);
  const totals = totalsOf(runs);
  if (format === 'json') return plainJson({ version: 1, totals, runs }, 2);

  const rows = runs.map(cellsOf);
  const problems = runs
    .filter((row) => row.status === 'unreadable')
    .map((row) => oneLine(`${row.dir}: ${row.summary}`, 500));
  const marked = (row: string[]): string[] => row.map((cell, column) => (column === 0 ? code(cell) : prose(cell)));
  const blocks =
    format === 'text'
      ? [columns([HEAD, ...rows]), problems.join('\n'), headline(totals)]
      : [prose(headline(totals)), table(HEAD, rows.map(marked)), problems.map((text) => `- ${prose(text)}`).join('\n')];
  return plain(blocks.filter(Boolean).join('\n\n'));
}
