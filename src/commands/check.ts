import { loadConfig } from '../config/load.ts';
import { type Outcome, outcomeOf } from '../core/result.ts';
import { count } from '../core/wording.ts';
import type { Emit } from '../events/event.ts';
import type { StageOptions } from '../runtime/options.ts';
import { openRun, type Run } from '../runtime/run.ts';
import { EXAMINATIONS, type Examination } from './check/examinations.ts';
import type { Finding } from './check/finding.ts';
import { tryCommands } from './check/trial.ts';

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

export interface CheckOptions extends StageOptions {
  /** Also runs `setup` and the checks. */
  run?: boolean;
}

const subjectsAt = (level: Finding['level'], findings: Finding[]): string[] =>
  findings.filter((finding) => finding.level === level).map(({ subject }) => subject);

/** Finds what would stop a run. It starts the MCP servers, but calls no model and changes nothing. */
export async function check(options: CheckOptions): Promise<Preflight> {
  let findings: Finding[];
  try {
    const run = await openRun(options, loadConfig);
    const all = await Promise.all(Object.entries(EXAMINATIONS).map(([subject, one]) => examine(run, subject, one)));
    // An installer retries a refused host for minutes.
    const isFutile = subjectsAt('problem', all.flat()).some((subject) => subject === 'sandbox' || subject === 'hosts');
    const tried = options.run && !isFutile ? await tryCommands(run.context) : [];
    findings = run.context.redactor.value([...all.flat(), ...tried]);
  } catch (error) {
    const outcome = outcomeOf(error);
    if (outcome.status === 'cancelled') return { version: 1, ...outcome, findings: [] };
    const summary = 'Fix this, then check again.';
    return {
      version: 1,
      ...outcome,
      summary,
      findings: [{ subject: 'set-up', level: 'problem', message: outcome.summary }],
    };
  }
  const problems = [...new Set(subjectsAt('problem', findings))];
  const passed =
    subjectsAt('ok', findings).includes('verify') &&
    !findings.some(({ subject, level }) => subject === 'verify' && level !== 'ok');
  const warnings = subjectsAt('warning', findings).length;
  const ready = warnings > 0 ? `Ready, with ${count(warnings, 'warning')}` : 'Ready';
  if (problems.length === 0)
    return { version: 1, status: 'succeeded', summary: `${ready}. Next: runner plan ${options.task}`, findings };
  return {
    version: 1,
    status: 'invalid',
    summary: `${passed ? 'The checks pass, but a' : 'A'} run would stop at: ${problems.join(', ')}.`,
    findings,
  };
}
