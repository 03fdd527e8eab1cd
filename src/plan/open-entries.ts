import { isOpen, NOWHERE, partsOfEntry } from '../gate/entries.ts';
import { baseName, literal, spell } from '../shell/arg.ts';
import type { Part } from '../shell/part.ts';
import { behaviourOf } from '../shell/programs/catalogue.ts';

/** What the further arguments that an entry's final `*` allows can choose. */
export type OpenReach = 'code' | 'files' | 'arguments';

/** An interpreter that has not been given its script yet, or a launcher that has not been given its program. */
const AWAITS_CODE = [
  /^(node|tsx|deno( run| eval)?|bun|python[\d.]*|ruby|perl|php|(ba|da|z)?sh|[gmn]?awk|eval|find .*)( -\S+)*$/,
  /^(npx|bunx|uvx|pipx run|(npm|pnpm|yarn|bundle) (exec|dlx)|(uv|poetry|pipenv|go|docker) run)( -\S+)*$/,
];

const FURTHER = ['first', 'second'].map(literal);

function reachOfPart({ words: [program, ...rest] }: Part): OpenReach | undefined {
  if (!program) return undefined;
  const given = rest.slice(0, -1);
  const line = spell([literal(baseName(program.text)), ...given]);
  const { runs = [], writes = [], changes } = behaviourOf(program, [...given, ...FURTHER], undefined, []);
  const launches = runs.some(({ args, script }) => (script ?? args[0])?.text.includes('first'));
  if (launches || (AWAITS_CODE.some((pattern) => pattern.test(line)) && !line.endsWith(' --test'))) return 'code';
  if (writes.some(({ arg }) => /first|second/.test(arg.text))) return 'files';
  return changes && given.length === 0 ? 'arguments' : undefined;
}

/** Undefined for an entry with no final `*`, or one that covers no more than it seems to. */
export function reachOf(entry: string): OpenReach | undefined {
  const reaches = partsOfEntry(entry, NOWHERE).filter(isOpen).map(reachOfPart);
  return (['code', 'files', 'arguments'] as const).find((reach) => reaches.includes(reach));
}
