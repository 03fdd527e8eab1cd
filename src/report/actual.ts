import type { Denial } from '../core/result.ts';
import { count } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';
import { coversPath, entryUse } from '../gate/scope.ts';
import { prose, table } from '../plan/markdown.ts';
import type { Scope } from '../plan/plan.ts';
import { bullets, fit, section, shortCode } from './blocks.ts';
import { callsIn } from './calls.ts';
import { oneLine } from './format.ts';

const RUNS_COMMANDS = new Set(['shell_exec', 'start_background_task', 'git_safe', 'git_commit_safe']);

interface CommandRun {
  script: string;
  outcome: string;
}

function commandsIn(events: readonly RunEvent[]): CommandRun[] {
  return callsIn(events)
    .filter((call) => call.decision === 'allow' && RUNS_COMMANDS.has(call.tool_id))
    .map((call) => ({ script: call.subject, outcome: call.result?.outcome ?? 'no result' }));
}

function usage(runs: CommandRun[]): string {
  const last = runs.at(-1);
  if (!last) return 'unused';
  const outcome = prose(oneLine(last.outcome, 60));
  return runs.length === 1 ? `ran once: ${outcome}` : `ran ${runs.length} times, last: ${outcome}`;
}

/** An entry that was run a command at a time gets each one's own outcome. */
function usageOfEntry(entry: string, runs: CommandRun[]): string {
  const uses = runs.map((run) => ({ run, ...entryUse(entry, run.script) }));
  if (uses.every(({ unused }) => unused.length === 0)) return usage(runs);
  const commands = entryUse(entry, '').unused.map((command) => {
    const own = uses.filter(({ used }) => used.includes(command)).map(({ run }) => run);
    return `${shortCode(command)} ${usage(own)}`;
  });
  return `in parts: ${commands.join('; ')}`;
}

/** `events` are those since the approval. */
export function renderCommands({ commands }: Scope, events: readonly RunEvent[]): string {
  const ran = commandsIn(events);
  const planned = commands.map((entry) => ({
    entry,
    runs: ran.filter(({ script }) => script === entry || entryUse(entry, script).used.length > 0),
  }));
  const others = ran.filter((run) => !planned.some(({ runs }) => runs.includes(run)));
  const scripts = [...new Set(others.map((run) => run.script))];
  const rows = [
    ...planned.map(({ entry, runs }) => [shortCode(entry), 'planned', usageOfEntry(entry, runs)]),
    ...scripts.map((script) => [
      shortCode(script),
      'needed no entry',
      usage(others.filter((run) => run.script === script)),
    ]),
  ];
  return section('Commands', [fit(rows, 5000, (shown) => table(['Command', 'Plan', 'Actual'], shown))]);
}

export function renderFiles(scope: Scope | undefined, changed: string[], deleted: string[] = []): string {
  const gone = new Set(deleted);
  const outside = changed.filter((file) => scope && !coversPath(scope.paths, file));
  const inside = changed.filter((file) => !scope || coversPath(scope.paths, file));
  const unused = scope?.paths.filter((glob) => !changed.some((file) => coversPath([glob], file))) ?? [];
  const items = [
    ...outside.map(
      (file) => `${shortCode(file)}: **${gone.has(file) ? 'deleted' : 'changed'}, not in the plan's paths**`,
    ),
    // Deletions come first, so that a long list does not hide them.
    ...inside.filter((file) => gone.has(file)).map((file) => `${shortCode(file)}: **deleted**`),
    ...inside.filter((file) => !gone.has(file)).map((file) => `${shortCode(file)}: changed`),
    ...unused.map((glob) => `${shortCode(glob)}: planned, unchanged`),
  ];
  return section(`Files: ${changed.length} changed${gone.size > 0 ? `, of which ${gone.size} deleted` : ''}`, [
    bullets(items, 4000),
  ]);
}

export function renderDenials(denied: Denial[]): string {
  const rows = denied.map(({ tool_id, subject, rule, source, reason }) => [
    shortCode(`${tool_id} ${subject}`),
    `${shortCode(rule)}${source ? ` in ${shortCode(source)}` : ''}`,
    // What follows the cause is advice for the model.
    prose(oneLine(reason.replace(/ Do (not retry|the task without).*/s, ''))),
  ]);
  const title = `Declined: ${count(denied.length, 'call')}`;
  return section(title, [fit(rows, 4000, (shown) => table(['Call', 'Rule', 'Reason'], shown))]);
}
