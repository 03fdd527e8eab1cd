/* Frozen, like the renderer that uses it. */
import type { Check } from '../../core/result.ts';
import { code, fence, prose, table } from '../markdown.ts';
import type { Plan, Rehearsal } from '../plan.ts';
import { blocks, folded } from './parts.ts';

const MAX_OUTPUTS = 4;
const SUMMARY_LINES = 8;

/** Of a check that passed, only the counts at its end are worth reading. */
function lastLines({ exit_code, output }: Check): string {
  const lines = output.trim().split('\n');
  return (exit_code === 0 ? lines.slice(-SUMMARY_LINES) : lines).join('\n');
}

function verdict(check: Check | undefined): string {
  if (!check) return 'not run';
  if (check.problem) return `⚠️ could not run: ${prose(check.problem)}`;
  return check.exit_code === 0 ? '✅ passed' : `❌ exit ${check.exit_code}`;
}

/** What the runner ran while the model planned. */
export function renderEvidence({ command, exit_code, output, problem }: Check): string {
  const line = problem
    ? `⚠️ ${code(command)} could not run, which says nothing about the code: ${prose(problem)} (exit ${exit_code})`
    : `${exit_code === 0 ? '✅' : '❌'} The runner ran ${code(command)}: exit ${exit_code}`;
  return blocks(line, output.trim() && folded('Last lines', fence(output)));
}

export function proofSentence({ proof, evidence }: Plan): string | undefined {
  if (proof === 'passes_without_change')
    return "**The diff's tests pass without the change too**, so they do not show that it is needed.";
  if (!proof) return undefined;
  return evidence.some(({ exit_code }) => exit_code !== 0)
    ? "With only the diff's tests, the checks fail, as they did before it."
    : "The diff's tests fail without the change, and pass with it.";
}

/** The checks on the base and on the diff, each on a clean tree. */
export function renderRehearsal(plan: Plan, { checks: after }: Rehearsal): string {
  const { checks, evidence: before, sandbox } = plan;
  if (checks.length === 0) return '**The task has no checks, so this diff is untested.**';
  if (after.length === 0) {
    const why = sandbox === 'none' ? ', because there is no sandbox' : ' on this diff';
    return `**The checks have not been run${why}.** After approval, all must pass: ${checks.map(code).join(', ')}`;
  }
  const of = (runs: Check[], command: string): Check | undefined => runs.find((run) => run.command === command);
  const rows = checks.map((command) => [code(command), verdict(of(before, command)), verdict(of(after, command))]);
  const printed = (when: string) => (check: Check) =>
    check.output.trim() ? blocks(`${when}: ${code(check.command)}`, fence(lastLines(check))) : [];
  const outputs = [
    ...before.filter(({ exit_code }) => exit_code !== 0).flatMap(printed('Before')),
    ...after.flatMap(printed('After')),
  ];
  return blocks(
    table(['Check', 'Before', 'After'], rows),
    proofSentence(plan),
    outputs.length > 0 && folded('Last lines', blocks(...outputs.slice(0, MAX_OUTPUTS))),
  );
}
