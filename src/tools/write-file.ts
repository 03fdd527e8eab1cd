import * as z from 'zod';
import { count } from '../core/wording.ts';
import { judged, located } from './files/judged.ts';
import { contentToChange, refuseMask, save } from './files/seen.ts';
import { canHold, decode, encode, encodingOf, UTF8 } from './text/encoding.ts';
import { splitLines } from './text/lines.ts';
import { defineTool } from './tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, with its folders, or replace all of one that you have read.',
  input: z.object({ path: z.string().min(1), content: z.string() }),
  modes: ['act'],
  subject: ({ path }) => path,
  effects: ({ path }) => [{ kind: 'write', path }],
  async run({ path, content }, context, decision) {
    const file = located(judged(decision), context);
    const old = contentToChange(file, path, context);

    // The model is shown neither the encoding nor the line ends, so a file that it replaces keeps them.
    const encoding = (old && encodingOf(old.bytes)) ?? UTF8;
    const before = old ? decode(old.bytes, encoding) : '';
    const crlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
    const text = crlf ? splitLines(content).join('\r\n') : content;
    refuseMask(path, before, text, context);

    save(file, { ...old, bytes: encode(text, canHold(encoding, text) ? encoding : UTF8) }, context);
    const lines = count(content === '' ? 0 : splitLines(content.replace(/\n$/, '')).length, 'line');
    return { text: `${old ? 'Replaced' : 'Created'} ${path}: ${lines}.`, outcome: lines };
  },
});
