import { loadConfig } from '../config/load.ts';
import { type Outcome, outcomeOf } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { StageOptions } from '../runtime/options.ts';
import type { Run } from '../runtime/run.ts';
import { openRun } from '../runtime/run.ts';
import { EXAMINATIONS, type Examination } from './check/examinations.ts';

export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'problem';
  /** For a warning or a problem, the cause and the remedy. */
  message: string;
}

export interface Preflight extends Outcome {
  version: 1;
  findings: Finding[];
}

async function examine(run: Run, subject: string, examination: Examination): Promise<Finding[]> {
  const findings: Finding[] = [];
  function warn(message: string): undefined {
    if (!findings.some((one) => one.message === message)) findings.push({ subject, level: 'warning', message });
  }
  const emit: Emit = (event) => event.type === 'warning' && warn(event.message);
  try {
    const message = await examination({ ...run, context: { ...run.context, emit } }, warn);
    return message ? [{ subject, level: 'ok', message }, ...findings] : findings;
  } catch (error) {
    return [{ subject, level: 'problem', message: outcomeOf(error).summary }, ...findings];
  }
}

/** Finds what would stop a run. It starts the MCP servers, but calls no model and changes nothing. */
export async function check(options: StageOptions): Promise<Preflight> {
  let findings: Finding[];
  try {
    const run = await openRun(options, loadConfig);
    const all = await Promise.all(Object.entries(EXAMINATIONS).map(([subject, one]) => examine(run, subject, one)));
    findings = run.context.redactor.value(all.flat());
  } catch (error) {
    const outcome = outcomeOf(error);
    const summary = 'Fix this, then check again.';
    return {
      version: 1,
      ...outcome,
      summary,
      findings: [{ subject: 'set-up', level: 'problem', message: outcome.summary }],
    };
  }
  const problems = findings.filter(({ level }) => level === 'problem').map(({ subject }) => subject);
  if (problems.length === 0)
    return { version: 1, status: 'succeeded', summary: `Ready. Next: runner plan ${options.task}`, findings };
  return { version: 1, status: 'invalid', summary: `A run would stop at: ${problems.join(', ')}.`, findings };
}
