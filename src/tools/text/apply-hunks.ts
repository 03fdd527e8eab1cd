import { type Line, linesOf } from './lines.ts';
import { findMatches, type Match } from './match.ts';
import { type Replacement, splice } from './splice.ts';
import type { Hunk } from './unified-diff.ts';

/** Places each hunk by its lines. The number in its header only settles which of several places is meant. */
export function applyHunks(name: string, text: string, hunks: Hunk[]): string {
  // Models seldom mark a missing final newline, so such a file is patched as if it had one.
  const marked = hunks.some(({ before, after }) => before.at(-1) !== '' || after.at(-1) !== '');
  if (!marked && /[^\n]$/.test(text)) {
    return applyHunks(name, text + linesOf(text).at(-1)?.end, hunks).replace(/\r?\n$/, '');
  }

  const lines = linesOf(text);
  const replacements = hunks
    .map((hunk, index): Replacement => ({ ...hunk, match: place(hunk, lines, `Hunk ${index + 1} of ${name}`) }))
    .sort((a, b) => a.match.from - b.match.from);
  if (replacements.some(({ match }, index) => match.from < (replacements[index - 1]?.match.to ?? 0))) {
    throw new Error(`Two hunks of ${name} overlap. Join them into one.`);
  }
  return splice(text, lines, replacements);
}

function place({ line, before }: Hunk, lines: Line[], label: string): Match {
  if (before.join('\n') === '') {
    const index = lines.length === 1 ? 0 : (line ?? lines.length);
    const offset = lines[index]?.offset;
    if (offset === undefined) throw new Error(`${label} has no place. Give it a few lines of context.`);
    return { line: index, from: offset, to: offset, indent: (text) => text };
  }

  const last = lines.at(-1) as Line;
  const wholeLines = ({ line, from, to }: Match): boolean =>
    from === lines[line]?.offset && (before.at(-1) === '' || to === last.offset + last.text.length);
  const matches = findMatches(lines, before, wholeLines);
  const match = matches.length === 1 ? matches[0] : matches.find((found) => found.line + 1 === line);
  if (match) return match;
  if (matches.length === 0) throw new Error(`${label} does not match. Read the file again and copy its lines exactly.`);
  throw new Error(`${label} matches in ${matches.length} places. Give it more context, or its exact line number.`);
}
