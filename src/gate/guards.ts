import { analyse } from '../shell/analyse.ts';
import type { Guard, Part } from '../shell/part.ts';
import type { Call, GateContext } from './call.ts';
import { matchesPart, partsOfEntry } from './entries.ts';
import { absolute } from './globs.ts';
import { installs } from './patterns.ts';
import { stepsOf } from './steps.ts';

/** These decide nothing, and the folder and the settings that they leave are compared anyway. */
const NO_CONDITION = /^(cd|pushd|popd|export|unset|set|echo|printf|true|:)$/;

const commandsOf = ({ parts }: Guard): Part[] => parts.filter(({ kind }) => kind === 'command');

const conditionsOf = ({ guards = [] }: Part): Guard[] =>
  guards.filter(
    (guard) =>
      !guard.succeeded ||
      !guard.simple ||
      commandsOf(guard).some(({ words }) => !NO_CONDITION.test(words[0]?.text ?? '')),
  );

const overlaps = (listed: Part[], parts: Part[]): boolean =>
  listed.some((one) => parts.some((part) => matchesPart(one, part)));

function isSame(listed: Guard, given: Guard): boolean {
  const [wanted, found] = [commandsOf(listed), commandsOf(given)];
  return (
    listed.succeeded === given.succeeded &&
    ((listed.simple && given.simple) || listed.text === given.text) &&
    wanted.every((one) => overlaps([one], found)) &&
    found.every((part) => overlaps(wanted, [part]))
  );
}

/** The guards of an entry's command that `part` lacks in its own script. */
export const missingGuards = (listed: Part, part: Part): Guard[] =>
  conditionsOf(listed).filter((guard) => !part.guards?.some((given) => isSame(guard, given)));

/** Of those, the ones that no earlier call has met. One that the script runs again may end otherwise this time. */
export const unmetGuards = (listed: Part, part: Part, script: Part[], met?: Set<Guard>): Guard[] =>
  missingGuards(listed, part).filter(
    (guard) => !met?.has(guard) || overlaps(commandsOf(guard), script.slice(0, script.indexOf(part))),
  );

/** What such a command has done stays done when a file changes, unlike the verdict of a check. */
const prepares = (part: Part): boolean =>
  Boolean(part.changes) && (Boolean(part.writes?.length) || part.words[0]?.text === 'git' || installs(part));

/** What the end of a call shows. A background task has not ended, so it shows nothing. */
function shownBy({ effects: [effect] }: Call, succeeded: boolean | undefined, context: GateContext): Guard[] {
  if (succeeded === undefined || (effect?.kind !== 'git' && (effect?.kind !== 'run' || effect.background))) return [];
  const [command, folder] = effect.kind === 'git' ? [['git', ...effect.args]] : [effect.script, effect.cwd];
  const cwd = context.disk.realpath(absolute(folder ?? '.', context));
  return analyse(command, { cwd, home: context.home, folders: context.disk }).guardsIf?.(succeeded) ?? [];
}

/** Notes which of the plan's guards hold after a call that ran. `succeeded` is undefined where it gave no exit code. */
export function recordGuards(call: Call, succeeded: boolean | undefined, context: GateContext): void {
  const { met, commands = [], ceiling = [] } = context.approved ?? {};
  const entries = [...commands, ...ceiling.flatMap((envelope) => envelope.commands)]
    .map((entry) => partsOfEntry(entry, context))
    .filter((parts) => parts.some((part) => conditionsOf(part).length > 0));
  if (!met || entries.length === 0) return;
  const steps = stepsOf(call, context);
  const ran = steps.flatMap(({ part }) => part ?? []);
  const shown = shownBy(call, succeeded, context);
  for (const entry of entries) {
    const edited =
      steps.some(({ writes }) => writes.length > 0) &&
      !overlaps(
        entry.filter(({ changes }) => changes),
        ran,
      );
    for (const guard of new Set(entry.flatMap(conditionsOf))) {
      const own = commandsOf(guard);
      if (shown.some((given) => isSame(guard, given))) met.add(guard);
      else if (overlaps(own, ran) || (edited && !own.some(prepares))) met.delete(guard);
    }
  }
}
