import { type Check, failed, type Outcome } from '../../core/result.ts';
import { shellWord } from '../../core/shell-word.ts';
import { limitsFor } from '../../plan/budget.ts';
import type { CommandResult } from '../../sandbox/shell.ts';
import type { Session } from './session.ts';
import { type Workbench, withWorkbench } from './workbench.ts';

const KEPT_LINES = 30;
const KEPT_CHARS = 2500;

type Kind = 'when' | 'probe' | 'verify';

/** What a plan or a result keeps of a command. */
export function brief({ command, exit_code, output }: Check): Check {
  return { command, exit_code, output: output.trimEnd().split('\n').slice(-KEPT_LINES).join('\n').slice(-KEPT_CHARS) };
}

/** Runs one of the task's own commands and records it. Only the stage's time limit bounds it. */
export async function runCheck(
  session: Session,
  { trial }: Workbench,
  { kind, command, signal }: { kind: Kind; command: string; signal: AbortSignal },
): Promise<Check & CommandResult> {
  const { task, policy } = session.config;
  const { minutes } = limitsFor('act', task.limits, policy);
  const start = Date.now();
  // A check fails with any of its lines or pipes. A precheck is a condition, which keeps bash's own rules.
  const script = kind === 'when' ? `eval ${shellWord(command)}` : `set -e; ${command}`;
  const ran = { command, ...(await trial.run(script, { hosts: task.hosts, timeout: minutes * 60, signal })) };
  signal.throwIfAborted();
  if (ran.refused_hosts.length > 0)
    ran.output += `\nThe sandbox refused ${ran.refused_hosts.join(', ')}; the task's \`hosts\` can allow that.`;
  session.emit({ type: 'check', kind, ...brief(ran), duration_ms: Date.now() - start });
  return ran;
}

/** Runs every check of the task, and gives those that failed. */
export async function verify(session: Session, bench: Workbench, signal: AbortSignal): Promise<Check[]> {
  const failures: Check[] = [];
  for (const command of session.config.task.verify) {
    const ran = await runCheck(session, bench, { kind: 'verify', command, signal });
    if (ran.exit_code !== 0) failures.push(ran);
  }
  return failures;
}

export const unverified = (failures: Check[]): Outcome =>
  failed(
    'verify',
    `The checks fail: ${failures.map(({ command, exit_code }) => `\`${command}\` exited ${exit_code}`).join(', ')}.`,
  );

/** The task's `when`. Gives an outcome if there is no reason to go on. */
export async function precheck(session: Session): Promise<Outcome | undefined> {
  const command = session.config.task.when;
  if (command === undefined) return undefined;
  const ran = await withWorkbench(session, { mode: 'plan' }, (bench) =>
    runCheck(session, bench, { kind: 'when', command, signal: session.signal }),
  );
  if (ran.exit_code === 0) return undefined;
  if (ran.exit_code === 1) return { status: 'no_changes', summary: `Nothing to do: \`${command}\` exited 1.` };
  const meaning = 'It must exit 0 when there is work and 1 when there is none.';
  return failed('verify', `The precheck \`${command}\` exited ${ran.exit_code}. ${meaning}\n${brief(ran).output}`);
}
