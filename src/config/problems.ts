// The wording of what is wrong with a file. It is loaded only when something is.
import type * as z from 'zod';
import { type Document, type Key, type Problem, positionOf } from './outline.ts';
import { suggest } from './suggest.ts';

type SchemaIssue = z.core.$ZodIssue;

type LocatedProblem = { line: number; column: number; message: string };

const MAX_LISTED = 50;

const CODE_FENCE = /^(?:[ \t]*\n)*[ \t]*(?=```|~~~)/;
const NO_BREAK_SPACE = /(?<=^|[:=] ?|^[\w.-]+(?=\u00a0=))\u00a0/m;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

export function problemsOf(schema: z.ZodType, value: unknown): Problem[] {
  const result = schema.safeParse(value, { jitless: true, reportInput: true, error: wording });
  return (result.error?.issues ?? []).flatMap((issue) => fromIssue(issue, []));
}

export const advise = ({ message, unknown }: Problem): string =>
  unknown ? `${message} ${suggest(unknown.word, unknown.known)}`.trimEnd() : message;

/** One more than is listed, which shows that there are more. */
export const locate = (document: Document, problems: Problem[]): LocatedProblem[] =>
  problems.slice(0, MAX_LISTED + 1).map((problem) => ({
    ...document.locate(problem.key),
    message: problem.key.length > 0 ? `${formatKey(problem.key)}: ${advise(problem)}` : advise(problem),
  }));

/** What copying from a web page or a chat leaves in a file that does not load. Its other problems follow from that. */
export function withPasteProblems(text: string, problems: LocatedProblem[]): LocatedProblem[] {
  const only = (offset: number, message: string): LocatedProblem[] => [{ ...positionOf(text, offset), message }];
  const fence = CODE_FENCE.exec(text);
  if (fence) return only(fence[0].length, 'This is a Markdown code fence. Remove it, and the one that closes it.');
  const space = text.search(NO_BREAK_SPACE);
  return space < 0 ? problems : only(space, 'This is a no-break space. Replace each with an ordinary one.');
}

export function listProblems(name: string, problems: LocatedProblem[]): string {
  const lines = problems
    .slice(0, MAX_LISTED)
    .sort((a, b) => a.line - b.line || a.column - b.column)
    .map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
  if (problems.length > MAX_LISTED) lines.push(`${name} has more problems than these ${MAX_LISTED}.`);
  return [...new Set(lines)].join('\n');
}

const formatKey = (key: Key): string =>
  key
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${shorten(String(step))}`))
    .join('');

/** Escaped, so that a file cannot start a line of its own in a CI log, nor hide a character in a key. */
const shorten = (text: string): string =>
  text.slice(0, 60).replace(/[\p{C}\u00a0\u2028\u2029]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

function fromIssue(issue: SchemaIssue, base: Key): Problem[] {
  const key = [...base, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const known = issue.message.split(' ');
    return issue.keys.map((word) => ({ key: [...key, word], message: 'Unknown key.', unknown: { word, known } }));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => fromIssue(inner, key));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The author meant the form that has the right kind of value and the fewest problems.
    const fitting = issue.errors.filter(
      (form) => !form.some(({ code, path }) => code === 'invalid_type' && !path.length),
    );
    const forms = (fitting.length > 0 ? fitting : issue.errors).map((form) =>
      form.flatMap((inner) => fromIssue(inner, key)),
    );
    return forms.reduce((best, form) => (form.length < best.length ? form : best));
  }
  if (issue.code === 'invalid_value') {
    return [
      { key, message: issue.message, unknown: { word: String(issue.input ?? ''), known: issue.values.map(String) } },
    ];
  }
  return [{ key, message: issue.message }];
}

/** Never quotes free text from the file, where it could be a secret in the wrong place. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  // Only here is the schema at hand, so its keys travel to `fromIssue` as the message.
  if (issue.code === 'unrecognized_keys') return Object.keys((issue.inst as z.ZodObject).shape).join(' ');
  if (issue.input === undefined) return 'This key is required.';
  if (issue.input === null) return 'This has no value. Give it one, or remove it.';
  switch (issue.code) {
    case 'invalid_type': {
      const found = Array.isArray(issue.input) ? 'array' : typeof issue.input;
      const advice =
        issue.expected === 'string' && found !== 'array' ? ' If it is meant as text, put it in quotes.' : '';
      return `Expected ${KINDS[issue.expected] ?? issue.expected}, but found ${KINDS[found]}.${advice}`;
    }
    case 'invalid_value':
      return typeof issue.input === 'object'
        ? 'Expected one word.'
        : `Unknown value "${shorten(String(issue.input))}".`;
    case 'too_small':
      if (issue.origin === 'number') return `Must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
      return issue.minimum === 1 ? 'This must not be empty.' : undefined;
    case 'too_big':
      return issue.origin === 'number' ? `Must be at most ${issue.maximum}.` : undefined;
    default:
      return undefined;
  }
}
