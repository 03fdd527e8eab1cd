import { diffArrays } from 'diff';
import type { Line } from './lines.ts';
import type { Match } from './match.ts';

export interface Replacement {
  match: Match;
  before: string[];
  after: string[];
}

/** Applies replacements that are in order and do not overlap. */
export function splice(whole: string, lines: Line[], replacements: Replacement[]): string {
  let result = '';
  let done = 0;
  for (const replacement of replacements) {
    result += whole.slice(done, replacement.match.from) + render(lines, replacement);
    done = replacement.match.to;
  }
  return result + whole.slice(done);
}

/** A line that the edit only repeats keeps its own bytes, and a new one ends like the line whose place it takes. */
function render(lines: Line[], { match, before, after }: Replacement): string {
  const matched = lines.slice(match.line, match.line + before.length).map(({ text, end, offset }) => ({
    text: text.slice(Math.max(0, match.from - offset), match.to - offset),
    end,
  }));
  const result: typeof matched = [];
  let replaced: typeof matched = [];
  for (const { added, removed, value } of diffArrays(before, after)) {
    if (added) {
      const usual = (replaced.at(-1) ?? result.at(-1) ?? matched[0])?.end ?? '\n';
      for (const [at, text] of value.entries())
        result.push({ text: match.indent(text), end: replaced[at]?.end ?? usual });
    } else {
      const taken = matched.splice(0, value.length);
      replaced = removed ? taken : [];
      if (!removed) result.push(...taken);
    }
  }
  return result.map(({ text, end }, at) => (at < result.length - 1 ? text + end : text)).join('');
}
