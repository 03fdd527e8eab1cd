import * as z from 'zod';
import { fileToRemove } from './files/judged.ts';
import { save } from './files/seen.ts';
import { defineTool } from './tool.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete a file.',
  input: z.object({ path: z.string() }),
  modes: ['act'],
  subject: ({ path }) => path,
  effects: ({ path }) => [{ kind: 'write', path }],
  async run({ path }, context) {
    save(fileToRemove('delete_file', path, context).file, undefined, context);
    return { text: `Deleted ${path}.`, outcome: 'deleted' };
  },
});
