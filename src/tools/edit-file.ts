import * as z from 'zod';
import { count } from '../core/wording.ts';
import { judged, located } from './files/judged.ts';
import { rewrite } from './files/rewrite.ts';
import { contentToChange, save } from './files/seen.ts';
import { type Line, linesOf, splitLines } from './text/lines.ts';
import { findMatches, type Match } from './text/match.ts';
import { splice } from './text/splice.ts';
import { defineTool } from './tool.ts';

const LINES_NAMED = 10;

export const editFile = defineTool({
  name: 'edit_file',
  description:
    'Replace old_string with new_string in a file that read_file has shown. Copy old_string exactly, with enough ' +
    'around it to be unique, or set replace_all.',
  input: z.object({
    path: z.string().min(1),
    old_string: z.string().min(1, 'must not be empty: to create a file, use write_file'),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  modes: ['act'],
  subject: ({ path }) => path,
  effects: ({ path }) => [{ kind: 'write', path }],
  async run({ path, old_string, new_string, replace_all }, context, decision) {
    const file = located(judged(decision), context);
    const content = contentToChange(file, path, context);
    if (!content) throw new Error(`${path} does not exist. To create it, use write_file.`);
    const [before, after] = [splitLines(old_string), splitLines(new_string)];
    let matches: Match[] = [];
    const edited = rewrite(path, content, context, (text) => {
      const lines = linesOf(text);
      matches = findMatches(lines, before);
      if (matches.length === 0) throw new Error(`old_string is not in ${path}. ${hint(lines, before)}`);
      if (matches.length > 1 && !replace_all) {
        throw new Error(
          `old_string matches ${matches.length} times in ${path}, at ${where(matches)}. ` +
            'Add lines around it to make it unique, or set replace_all.',
        );
      }
      matches = withoutOverlaps(matches);
      return splice(
        text,
        lines,
        matches.map((match) => ({ match, before, after })),
      );
    });
    if (edited.bytes.equals(content.bytes)) throw new Error('This edit changes nothing. Check new_string.');
    save(file, edited, context);
    return { text: `Edited ${path} at ${where(matches)}.`, outcome: count(matches.length, 'replacement') };
  },
});

function withoutOverlaps(matches: Match[]): Match[] {
  const kept: Match[] = [];
  for (const match of matches) if (match.from >= (kept.at(-1)?.to ?? 0)) kept.push(match);
  return kept;
}

function where(matches: Match[]): string {
  const numbers = [...new Set(matches.map(({ line }) => line + 1))];
  const more = numbers.length > LINES_NAMED ? ' and more' : '';
  return `${numbers.length > 1 ? 'lines' : 'line'} ${numbers.slice(0, LINES_NAMED).join(', ')}${more}`;
}

function hint(lines: Line[], wanted: string[]): string {
  const opening = wanted.find((text) => text.trim() !== '')?.trim();
  const index = lines.findIndex(({ text }) => text.trim() === opening);
  if (index < 0) return 'Read the file again and copy the text exactly.';
  return `Its first line is at line ${index + 1}, but the rest differs. Read from there and copy the text exactly.`;
}
