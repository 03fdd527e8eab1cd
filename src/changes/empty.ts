/* Work that changed nothing is green only if it had nothing to do. */
import { type Denial, failed, type Outcome } from '../core/result.ts';
import type { RunEvent } from '../events/event.ts';
import { tallyOf } from '../events/tally.ts';
import type { Plan } from '../plan/plan.ts';
import { EDITORS } from './scope.ts';

const blockedBy = ({ tool_id, subject, reason }: Denial): Outcome =>
  failed('blocked', `Nothing was changed, and ${tool_id} ${subject} was declined: ${reason}`);

/** A rehearsal may be declined a command or a scratch file, and still rightly find nothing to do. */
export function declinedEdit(events: readonly RunEvent[]): Outcome | undefined {
  const denial = tallyOf(events).denied.findLast(
    ({ tool_id, subject }) => EDITORS.includes(tool_id) && !subject.startsWith('/tmp/'),
  );
  return denial && blockedBy(denial);
}

type ResultEvent = Extract<RunEvent, { type: 'tool_result' }>;

const resultsIn = (events: readonly RunEvent[]): ResultEvent[] =>
  events.filter((event) => event.type === 'tool_result');

const describe = ({ tool_id, subject, outcome }: ResultEvent): string => `${tool_id} ${subject} failed: ${outcome}`;

/** A command or a tool of the plan whose last run failed. */
function failedCall(events: readonly RunEvent[]): ResultEvent | undefined {
  const isPlanned = ({ call_id }: ResultEvent): boolean =>
    events.some(
      (call) =>
        call.type === 'tool_call' && call.call_id === call_id && call.operation === 'set' && call.rule !== 'verify',
    );
  const runs = resultsIn(events).filter(({ tool_id }) => !EDITORS.includes(tool_id));
  const lastRuns = new Map(runs.map((run) => [run.subject, run]));
  return [...lastRuns.values()].find((run) => !run.ok && isPlanned(run));
}

/** A call that was declined, or an edit or a planned command that failed. */
export function obstacle(events: readonly RunEvent[]): Outcome | undefined {
  const denial = tallyOf(events).denied.at(-1);
  if (denial) return blockedBy(denial);
  const lastEdit = resultsIn(events).findLast(({ tool_id }) => EDITORS.includes(tool_id));
  const failure = lastEdit?.ok === false ? lastEdit : failedCall(events);
  return failure && failed('incomplete', `Nothing was changed, and ${describe(failure)}`);
}

/** With a rehearsed diff, the plan's commands are all the work that act's model has. */
export function failureAfterDiff(events: readonly RunEvent[]): Outcome | undefined {
  const failure = failedCall(events);
  return failure && failed('incomplete', `The diff was applied, but ${describe(failure)}`);
}

/** A check that was red and has been turned green by something that no patch holds. */
export function greenWithoutPatch(events: readonly RunEvent[], plan: Plan, ignored: string[]): Outcome | undefined {
  const runs = [
    ...plan.evidence,
    ...events.flatMap((event) => (event.type === 'check' && event.kind === 'verify' ? event : [])),
  ];
  const red = runs.find(({ command, exit_code }) => exit_code !== 0 && plan.checks.includes(command));
  if (!red || ignored.length === 0) return undefined;
  const cause = `\`${red.command}\` failed before and passes now, but only files that git ignores have changed: ${ignored.join(', ')}.`;
  return failed(
    'verify',
    `${cause} It would still fail on a fresh clone. If it needs an install first, put that in the task's \`setup\`.`,
  );
}
