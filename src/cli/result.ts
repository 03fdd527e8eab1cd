import fs from 'node:fs';
import path from 'node:path';
import { exitCode, invalid, messageOf, type Result, StageError } from '../core/result.ts';
import { shellWord } from '../core/shell-word.ts';
import { writeAtomic } from '../os/files.ts';
import { forTerminal } from '../plan/terminal.ts';
import { statusOf } from '../report/format.ts';
import { outputsOf } from '../report/outputs.ts';
import type { Args } from './command.ts';
import { printEnd } from './output.ts';

/** A value is quoted where a shell that sourced the file would read more into it than text. */
function dotenv(result: Result): string {
  const line = ([name, value]: [string, string]): string => {
    const text = /^[[{]/.test(value) ? value.replaceAll("'", '\\u0027') : value;
    return `RUNNER_${name.toUpperCase().replaceAll('-', '_')}=${text && shellWord(text)}\n`;
  };
  return Object.entries(outputsOf(result)).map(line).join('');
}

function resultText(result: Result): string {
  const { status, summary, denied, changed, patch_path, report_path, pr_url } = result;
  if (result.stage === 'ask' && status === 'succeeded') return summary;
  const near = (file: string): string => path.relative(process.cwd(), file);
  const proposed = report_path && (status === 'planned' || status === 'needs_approval');
  const lines = [
    proposed && forTerminal(fs.readFileSync(path.join(path.dirname(report_path), 'plan.md'), 'utf8')),
    `${statusOf(result)}: ${summary}`,
    ...denied.map(({ tool_id, subject }) => `  declined  ${tool_id} ${subject.slice(0, 100).replaceAll('\n', ' ')}`),
    ...changed.map((file) => `  changed   ${file}`),
    patch_path && changed.length > 0 && `  patch     ${near(patch_path)}`,
    patch_path && report_path && `  report    ${near(report_path)}`,
    result.output !== undefined && `  output    ${JSON.stringify(result.output)}`,
    pr_url && `  pull request  ${pr_url}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** Prints a stage's result, writes `--outputs`, and gives the exit code. */
export function reportResult(result: Result, { json, outputs }: Args): number {
  try {
    if (outputs) writeAtomic(path.resolve(outputs), dotenv(result));
  } catch (error) {
    throw new StageError(
      invalid(`The stage ended ${statusOf(result)}, but --outputs could not be written: ${messageOf(error)}`),
    );
  }
  printEnd(result, json, result.status === 'invalid' ? undefined : resultText(result));
  return exitCode(result);
}
