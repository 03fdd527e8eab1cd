import { plain } from '../core/plain.ts';
import type { Usage } from '../core/result.ts';
import { clip, grouped } from '../core/wording.ts';

/** Untrusted text on one line of at most `max` characters. */
export const oneLine = (text: string, max = 200): string => clip(plain(text).replace(/\s+/g, ' ').trim(), max);

// Not toLocaleString, whose first call costs more than the rest of a short run's reporting.
export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function cost(usd: number | null): string {
  if (usd === null) return 'unknown';
  if (usd > 0 && usd < 0.0001) return 'under $0.0001';
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function tokens({ input_tokens, cache_read_tokens, output_tokens }: Usage): string {
  const cached = cache_read_tokens > 0 ? ` (${grouped(cache_read_tokens)} cached)` : '';
  return `${grouped(input_tokens)} in${cached}, ${grouped(output_tokens)} out`;
}

export const statusOf = ({ status, reason }: { status: string; reason?: string }): string =>
  reason ? `${status} (${reason})` : status;

/** Rows of cells, aligned with spaces. */
export function columns(rows: string[][]): string {
  const width = (column: number): number => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
