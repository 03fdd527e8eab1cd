import fs from 'node:fs';
import { promisify } from 'node:util';
import * as z from 'zod';
import { openFile } from './files/access.ts';
import { judged, located } from './files/judged.ts';
import { isHuge, markSeen } from './files/seen.ts';
import { encodingOf } from './text/encoding.ts';
import { describeBinary, textOf } from './text/extract.ts';
import { type Chunks, PAGE_KB, PAGE_LINES, pageOf } from './text/page.ts';
import { defineTool, type Tool, type ToolSetup } from './tool.ts';

const CHUNK_BYTES = 2 ** 20;

export const readFile = ({ redactor }: ToolSetup): Tool =>
  defineTool({
    name: 'read_file',
    description:
      `Read a text file, PDF or DOCX: up to ${PAGE_LINES} lines or ${PAGE_KB} KB a call. ` +
      'offset is the first line, from 1. Paths are relative to the workspace.',
    input: z.object({ path: z.string().min(1), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() }),
    modes: ['plan', 'act'],
    subject: ({ path }) => path,
    effects: ({ path }) => [{ kind: 'read', path }],
    async run({ path, ...window }, context, decision) {
      const file = located(judged(decision), context);
      const fd = openFile(file, path);
      try {
        const stat = fs.fstatSync(fd);
        const bytes = isHuge(stat) ? await chunkAt(fd, 0) : fs.readFileSync(fd);
        markSeen(file, bytes, context);
        const text = isHuge(stat) ? stream(fd, bytes, context.signal) : await whole(bytes);
        if (!text) return { text: `${path} is ${describeBinary(bytes, stat.size)}.`, outcome: 'binary' };
        return await pageOf(text, window, redactor.text);
      } finally {
        fs.closeSync(fd);
      }
    },
  });

async function whole(bytes: Buffer): Promise<Chunks | undefined> {
  const text = await textOf(bytes);
  return text === undefined ? undefined : [text];
}

async function chunkAt(fd: number, position: number): Promise<Buffer> {
  const { buffer, bytesRead } = await promisify(fs.read)(fd, Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES, position);
  return buffer.subarray(0, bytesRead);
}

function stream(fd: number, start: Buffer, signal: AbortSignal): Chunks | undefined {
  // The first chunk may end inside a character, which would make UTF-8 look like Latin-1.
  const encoding = [0, 1, 2, 3]
    .map((short) => encodingOf(start.subarray(0, start.length - short)))
    .reduce((best, next) => (best?.name === 'latin1' ? next : best));
  if (!encoding) return undefined;
  const decoder = new TextDecoder(encoding.name);
  return (async function* () {
    for (let chunk = start, position = 0; chunk.length > 0; chunk = await chunkAt(fd, position)) {
      signal.throwIfAborted();
      position += chunk.length;
      yield decoder.decode(chunk, { stream: true });
    }
  })();
}
