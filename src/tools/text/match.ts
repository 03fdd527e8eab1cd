import type { Line } from './lines.ts';

export interface Match {
  /** The index of its first line. */
  line: number;
  /** Offsets in the whole text. */
  from: number;
  to: number;
  /** Moves a line from the model's indentation to the file's. */
  indent(text: string): string;
}

/** Finds the wanted lines where they start at one line of the file. */
type Matcher = (found: Line[], wanted: string[]) => Omit<Match, 'line'>[];

const same = (text: string): string => text;
const trimEnd = (text: string): string => text.trimEnd();
const indentOf = (text: string): string => text.slice(0, text.length - text.trimStart().length);

/** Where the last wanted line ends in `line`. It may stop short, unless it ends in space that is being ignored. */
function endIn(line: Line, wanted: string, trim: typeof same): number | undefined {
  if (line.text.startsWith(wanted)) return line.offset + wanted.length;
  return trim(line.text) === trim(wanted) ? line.offset + line.text.length : undefined;
}

const exact: Matcher = (found, wanted) => {
  const [line] = found as [Line];
  const [text] = wanted as [string];
  if (wanted.length > 1) return across(same)(found, wanted);
  const matches = [];
  for (let at = line.text.indexOf(text); at >= 0 && text !== ''; at = line.text.indexOf(text, at + 1)) {
    matches.push({ from: line.offset + at, to: line.offset + at + text.length, indent: same });
  }
  return matches;
};

/** From the end of one line to the start of another. */
const across =
  (trim: typeof same): Matcher =>
  (found, wanted) => {
    const [first] = found as [Line];
    const head = trim(wanted[0] ?? '');
    if (!trim(first.text).endsWith(head)) return [];
    if (!wanted.slice(1, -1).every((text, index) => trim(text) === trim(found[index + 1]?.text ?? ''))) return [];
    const from = first.offset + trim(first.text).length - head.length;
    if (wanted.length === 1) return head ? [{ from, to: first.offset + first.text.length, indent: same }] : [];
    const to = endIn(found.at(-1) as Line, wanted.at(-1) ?? '', trim);
    return to === undefined ? [] : [{ from, to, indent: same }];
  };

/** Whole lines, all of them indented more, or less, by the same text. */
const shifted: Matcher = (found, wanted) => {
  const index = wanted.findIndex((text) => text.trim() !== '');
  const has = indentOf(found[index]?.text ?? '');
  const given = indentOf(wanted[index] ?? '');
  if (index < 0 || !(has.endsWith(given) || given.endsWith(has))) return [];
  const added = has.slice(0, Math.max(0, has.length - given.length));
  const dropped = given.slice(0, Math.max(0, given.length - has.length));
  const indent = (text: string): string => {
    if (text.trim() === '') return '';
    return text.startsWith(dropped) ? added + text.slice(dropped.length) : text.trimStart();
  };
  if (!wanted.slice(0, -1).every((text, at) => trimEnd(indent(text)) === found[at]?.text.trimEnd())) return [];
  const [first] = found as [Line];
  const to = endIn(found.at(-1) as Line, indent(wanted.at(-1) ?? ''), trimEnd);
  return to === undefined ? [] : [{ from: first.offset, to, indent }];
};

/**
 * Every match of the strictest kind that has any: exact, then ignoring trailing space, then with a uniform indent.
 * Line ends never count, since the model is not shown them.
 */
export function findMatches(lines: Line[], wanted: string[], accept = (_: Match): boolean => true): Match[] {
  const opening = wanted[0]?.trim() ?? '';
  const starts = lines.flatMap(({ text }, line) =>
    line + wanted.length <= lines.length && text.includes(opening) ? line : [],
  );
  for (const matcher of [exact, across(trimEnd), shifted]) {
    const matches = starts
      .flatMap((line) => matcher(lines.slice(line, line + wanted.length), wanted).map((match) => ({ ...match, line })))
      .filter(accept);
    if (matches.length > 0) return matches;
  }
  return [];
}
