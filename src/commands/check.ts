import { secretsOf } from '../config/env.ts';
import { loadConfig } from '../config/load.ts';
import { type Outcome, outcomeOf } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import { createRedactor } from '../events/redact.ts';
import type { StageOptions } from '../runtime/options.ts';
import { openProject, type Project } from '../stages/session/project.ts';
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

async function examine(project: Project, subject: string, examination: Examination): Promise<Finding[]> {
  const findings: Finding[] = [];
  const emit: Emit = (event) => {
    if (event.type === 'warning' && !findings.some(({ message }) => message === event.message)) {
      findings.push({ subject, level: 'warning', message: event.message });
    }
  };
  try {
    const message = await examination(project, emit);
    return message ? [{ subject, level: 'ok', message }, ...findings] : findings;
  } catch (error) {
    return [{ subject, level: 'problem', message: outcomeOf(error).summary }, ...findings];
  }
}

/** Finds what would stop a run. It starts the MCP servers, but calls no model and changes nothing. */
export async function check(options: StageOptions): Promise<Preflight> {
  let findings: Finding[];
  try {
    const project = await openProject(options, loadConfig);
    const all = await Promise.all(Object.entries(EXAMINATIONS).map(([subject, one]) => examine(project, subject, one)));
    findings = createRedactor(secretsOf(project.config, options.env)).value(all.flat());
  } catch (error) {
    const outcome = outcomeOf(error);
    const summary = 'Mend this, then check again.';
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
