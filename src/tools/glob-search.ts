import { relative } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { count } from '../core/wording.ts';
import { compileGlob, whyTooComplex } from '../gate/glob-matcher.ts';
import { statOf } from './files/access.ts';
import { judged, located, mayRead } from './files/judged.ts';
import { filesUnder } from './search/files-under.ts';
import { listing, MAX_MATCHES, shownPath } from './search/results.ts';
import { defineTool, type Tool, type ToolContext, type ToolSetup } from './tool.ts';

export const globSearch = (setup: ToolSetup): Tool =>
  defineTool({
    name: 'glob_search',
    description: `Find up to ${MAX_MATCHES} files by a glob such as src/**/*.ts. One with no / matches at any depth.`,
    input: z.object({ pattern: z.string().min(1) }),
    modes: ['plan', 'act'],
    subject: ({ pattern }) => pattern,
    effects: ({ pattern }) => [{ kind: 'read', path: split(pattern).base }],
    async run({ pattern }, context, decision) {
      const problem = whyTooComplex(pattern);
      if (problem) throw new Error(`The pattern cannot be used. ${problem}`);
      const matches = matchesIn(judged(decision), split(pattern).glob, setup, context);
      const { text, shown } = await listing(matches, MAX_MATCHES, 'Narrow the pattern.');
      return { text: text || 'No files match.', outcome: count(shown, 'file') };
    },
  });

/** The fixed start of the pattern, which the gate judges, and the rest. */
function split(pattern: string): { base: string; glob: string } {
  if (!pattern.includes('/')) return { base: '.', glob: `**/${pattern}` };
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  return { base: base || '.', glob: glob || '**' };
}

async function* matchesIn(
  base: string,
  glob: string,
  { env }: ToolSetup,
  context: ToolContext,
): AsyncGenerator<string> {
  if (statOf(located(base, context))?.isFile()) return yield shownPath(base, context);
  const matches = compileGlob(glob);
  for await (const file of filesUnder(base, { ...context, env })) {
    if (matches(relative(base, file)) && mayRead('glob_search', file, context)) yield shownPath(file, context);
  }
}
