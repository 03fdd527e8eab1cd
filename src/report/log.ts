import { plain } from '../core/plain.ts';
import type { EventOf, Listener, RunEvent } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { duration } from './format.ts';
import { progressLine, stepName } from './progress.ts';

/** The lines that open and close a folded group in a CI's log. */
interface GroupMarks {
  open(title: string, id: number): string;
  close(id: number): string;
}

const GITHUB: GroupMarks = {
  open: (title) => `::group::${title.replaceAll('%', '%25')}`,
  close: () => '::endgroup::',
};

const section = (mark: string, name: string): string =>
  `\x1b[0Ksection_${mark}:${Math.floor(Date.now() / 1000)}:runner_${name}\r\x1b[0K`;

const GITLAB: GroupMarks = {
  open: (title, id) => `${section('start', `${id}[collapsed=true]`)}${title}`,
  close: (id) => section('end', `${id}`),
};

const FIRST_SIGN_MS = 10_000;
const NEXT_SIGN_MS = 30_000;

const indented = (output: string): string => plain(output).trimEnd().replace(/^/gm, '  ');

/**
 * Writes a run's progress, which is safe to print as it is. It breaks a silence by saying what is running, and in CI
 * it folds each long step.
 */
export function progressLog(env: Env, write: (line: string, event?: RunEvent) => void): Listener {
  const marks = env.GITHUB_ACTIONS === 'true' ? GITHUB : env.GITLAB_CI === 'true' ? GITLAB : undefined;
  let running: EventOf<'step_start'>[] = [];
  let group: EventOf<'step_start'> | undefined;
  let groups = 0;
  let started: number | undefined;
  let timer: NodeJS.Timeout | undefined;

  function signOfLife(): void {
    const steps = running.map((step) => `${stepName(step)} (${duration(Date.now() - Date.parse(step.ts))})`);
    write(`  … still running: ${steps.join(', ') || `${duration(Date.now() - Number(started))} since the start`}`);
    timer = setTimeout(signOfLife, NEXT_SIGN_MS).unref();
  }

  return (event) => {
    const line = progressLine(event);
    if (!line && event.type !== 'step_start') return;
    // An outside agent's own steps are indented, and whatever else is said comes after its end.
    const isWithin = Boolean(line?.startsWith('  ')) || event.type === 'warning';
    const ends = (step: EventOf<'step_start'>): boolean =>
      step.kind === 'agent'
        ? !isWithin
        : event.type === 'check' &&
          event.kind === step.kind &&
          event.command === step.command &&
          event.tree === step.tree;

    if (group && marks && !(group.kind === 'agent' && isWithin)) {
      if (event.type === 'check' && ends(group) && event.output.trim()) write(indented(event.output));
      write(marks.close(groups));
      group = undefined;
    }
    running = running.filter((step) => !ends(step) && event.type !== 'session_end');
    if (event.type === 'session_start') started = Date.now();
    if (event.type === 'step_start') {
      running.push(event);
      group = event;
      if (marks) write(marks.open(stepName(event), ++groups));
    } else if (line) write(line, event);

    clearTimeout(timer);
    if (event.type === 'session_end') started = undefined;
    if (started !== undefined || running.length > 0)
      timer = setTimeout(signOfLife, running.length > 0 ? FIRST_SIGN_MS : NEXT_SIGN_MS).unref();
  };
}
