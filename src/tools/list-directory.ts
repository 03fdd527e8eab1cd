import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { count } from '../core/wording.ts';
import { inFolder, statOf } from './files/access.ts';
import { judged, located, mayRead } from './files/judged.ts';
import { listing } from './search/results.ts';
import { defineTool, type ToolContext } from './tool.ts';

const MAX_ENTRIES = 500;

export const listDirectory = defineTool({
  name: 'list_directory',
  description: 'List one folder. Folders end in / and links in @.',
  input: z.object({ path: z.string().optional() }),
  modes: ['plan', 'act'],
  subject: ({ path }) => path || '.',
  effects: ({ path }) => [{ kind: 'read', path: path || '.' }],
  async run({ path }, context, decision) {
    const folder = judged(decision);
    if (!statOf(located(folder, context))?.isDirectory())
      throw new Error(`${path} is not a folder. Check the path, or use read_file.`);
    const { text, shown } = await listing(entriesOf(folder, context), MAX_ENTRIES, 'Use glob_search for the rest.');
    return { text: text || '[Empty.]', outcome: count(shown, 'entry', 'entries') };
  },
});

function* entriesOf(folder: string, context: ToolContext): Generator<string> {
  const entries = inFolder(located(folder, context), (held) => fs.readdirSync(held, { withFileTypes: true }));
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name === '.git' || !mayRead('list_directory', join(folder, entry.name), context)) continue;
    yield entry.name + (entry.isDirectory() ? '/' : entry.isSymbolicLink() ? '@' : '');
  }
}
