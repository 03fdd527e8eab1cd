import { plain } from '../core/plain.ts';
import type { Check } from '../core/result.ts';
import { fence, prose, table } from '../plan/markdown.ts';
import { details, fit, join, section, shortCode } from './blocks.ts';

const MAX_OUTPUT = 2000;

function verdict(check: Check | undefined, absent: string): string {
  if (!check) return absent;
  if (check.problem) return `⚠️ could not run: ${prose(check.problem)}`;
  return check.exit_code === 0 ? '✅ passed' : `❌ exit ${check.exit_code}`;
}

function printed({ command, output }: Check): string {
  const text = plain(output).trim();
  const tail = text.length > MAX_OUTPUT ? `…${text.slice(-MAX_OUTPUT)}` : text;
  return join([shortCode(command), fence(tail || '(no output)')]);
}

const failuresFirst = (a: Check, b: Check): number => Number(a.exit_code === 0) - Number(b.exit_code === 0);

function outputs(title: string, checks: Check[], budget: number, open: boolean): string | undefined {
  if (checks.length === 0) return undefined;
  return details(title, fit(checks.toSorted(failuresFirst).map(printed), budget, join), open);
}

/** The last run of each command: a check that failed is handed back to the model and run again. */
const latest = (checks: Check[]): Map<string, Check> => new Map(checks.map((check) => [check.command, check]));

/** What the plan found beside what the runner found after the work. */
export function renderChecks(planned: string[], evidence: Check[], checks: Check[], proof?: string): string {
  const before = latest(evidence);
  const after = latest(checks);
  const failing = [...after.values()].filter((check) => check.exit_code !== 0).map((check) => check.command);
  const rows = [...new Set([...failing, ...planned, ...after.keys(), ...before.keys()])].map((command) => [
    shortCode(command),
    ...(before.size > 0 ? [verdict(before.get(command), 'not run')] : []),
    verdict(after.get(command), 'not run'),
  ]);
  const head = before.size > 0 ? ['Check', 'Before', 'After'] : ['Check', 'Result'];
  return section('Checks', [
    fit(rows, 3000, (shown) => table(head, shown)),
    proof,
    outputs(before.size > 0 ? 'Output after' : 'Output', [...after.values()], 8000, failing.length > 0),
    outputs('Output before', [...before.values()], 5000, false),
  ]);
}
