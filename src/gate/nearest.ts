import { clip } from '../core/wording.ts';
import type { Part } from '../shell/part.ts';
import { isCosmetic, nameOf } from '../shell/variables.ts';
import { matchesPart, partsOfEntry } from './entries.ts';
import { type Roots, shorten } from './globs.ts';

function sharedWords(a: Part, b: Part): number {
  const differs = a.words.findIndex(({ text }, at) => text !== b.words[at]?.text);
  return differs < 0 ? a.words.length : differs;
}

/** A sentence that names the entry most like a refused command, and how they differ. Empty if none runs that program. */
export function nearestEntry(part: Part | undefined, entries: string[], roots: Roots): string {
  if (part?.kind !== 'command') return '';
  const [nearest] = entries
    .flatMap((entry) =>
      partsOfEntry(entry, roots).map((listed) => ({ entry, listed, shared: sharedWords(listed, part) })),
    )
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared);
  return nearest
    ? ` The nearest that is allowed is \`${nearest.entry}\`${difference(nearest.listed, part, roots)}.`
    : '';
}

function difference(listed: Part, part: Part, { workspace }: Roots): string {
  const { cwd, env, input } = listed;
  if (!matchesPart(listed, { ...part, cwd, env, input, flagged: [], confined: true }))
    return ', with exactly those arguments';
  if (cwd !== part.cwd)
    return `, which does not run in the folder ${clip(shorten(part.cwd ?? 'that this names', workspace), 120)}`;
  const added = part.env.find((one) => !isCosmetic(one) && !env.some(({ text }) => text === one.text));
  return added ? `, without that value of ${nameOf(added)}, which can change what runs` : ', exactly as written';
}
