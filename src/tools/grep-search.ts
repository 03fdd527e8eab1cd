import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { clip, count } from '../core/wording.ts';
import { statOf } from './files/access.ts';
import { judged, located, mayRead } from './files/judged.ts';
import { gitRecords, pathspecOf } from './git/records.ts';
import { listing, MAX_MATCHES, shownPath } from './search/results.ts';
import { defineTool, type Tool, type ToolContext, type ToolSetup } from './tool.ts';

const MAX_LINE_CHARS = 500;

/** With `--no-index`, new files and submodules are searched too. The rest undoes what a git config could change. */
const GREP = ['grep', '--no-index', '-PInz', '--no-color', '--no-column', '--no-textconv'];

export const grepSearch = (setup: ToolSetup): Tool =>
  defineTool({
    name: 'grep_search',
    description:
      'Search file contents with a Perl regex; (?i) ignores case. path is a file or folder. ' +
      `Gives up to ${MAX_MATCHES} path:line:text. Skips git-ignored files unless path names them.`,
    input: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
    modes: ['plan', 'act'],
    subject: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
    effects: ({ path }) => [{ kind: 'read', path: path || '.' }],
    async run({ pattern, path }, context, decision) {
      const target = judged(decision);
      if (!statOf(located(target, context)))
        throw new Error(`${path} does not exist. path is a file or a folder, not a glob.`);
      const matches = matchesIn(target, pattern, setup, context);
      const { text, shown } = await listing(matches, MAX_MATCHES, 'Narrow the pattern or the path.');
      return { text: text || 'No matches.', outcome: count(shown, 'match', 'matches') };
    },
  });

async function* matchesIn(
  target: string,
  pattern: string,
  setup: ToolSetup,
  context: ToolContext,
): AsyncGenerator<string> {
  const searcher = { ...context, env: setup.env };
  const isFolder = statOf(located(target, context))?.isDirectory();
  const pathspec = isFolder ? await pathspecOf(target, searcher) : undefined;
  const [cwd, ...scope] = pathspec
    ? [context.workspace, '--exclude-standard', '--', pathspec]
    : isFolder
      ? [target]
      : [dirname(target), '--', `:(literal)${basename(target)}`];

  const readable = new Map<string, boolean>();
  const records = gitRecords([...GREP, '-e', pattern, ...scope], ['\0', '\0', '\n'], cwd, searcher);
  for await (const [name = '', number, line = ''] of records) {
    const file = join(cwd, name);
    if (!readable.has(file)) readable.set(file, mayRead('grep_search', file, context));
    if (!readable.get(file)) continue;
    yield `${shownPath(file, context)}:${number}:${clip(setup.redactor.text(line).trimEnd(), MAX_LINE_CHARS)}`;
  }
}
