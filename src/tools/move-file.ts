import * as z from 'zod';
import { readBytes, statOf } from './files/access.ts';
import { fileToRemove, judged, located } from './files/judged.ts';
import { isHuge, save } from './files/seen.ts';
import { defineTool } from './tool.ts';

export const moveFile = defineTool({
  name: 'move_file',
  description: 'Move or rename a file.',
  input: z.object({ from: z.string(), to: z.string() }),
  modes: ['act'],
  subject: ({ from, to }) => `${from}, ${to}`,
  effects: ({ from, to }) => [
    { kind: 'write', path: to },
    { kind: 'write', path: from },
    { kind: 'read', path: from },
  ],
  async run({ from, to }, context, decision) {
    const { file: source, stat } = fileToRemove('move_file', from, context);
    const target = located(judged(decision), context);
    if (statOf(target)) throw new Error(`${to} already exists. Delete it first, or give the file's whole new path.`);
    if (isHuge(stat)) throw new Error(`${from} is too large for the file tools. Use a command.`);
    const wasRead = context.seen.has(source);
    save(target, { bytes: readBytes(source), attributes: stat }, context);
    save(source, undefined, context);
    if (!wasRead) context.seen.delete(target);
    return { text: `Moved ${from} to ${to}.`, outcome: 'moved' };
  },
});
