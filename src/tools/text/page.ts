import { count } from '../../core/wording.ts';
import type { ToolResult } from '../tool.ts';
import { splitLines } from './lines.ts';

export const PAGE_LINES = 2000;
export const PAGE_KB = 50;
const PAGE_BYTES = PAGE_KB * 1024;

/** Text in pieces of any size, so that a huge file need not be held at once. */
export type Chunks = Iterable<string> | AsyncIterable<string>;

export interface Window {
  /** The first line, counted from 1. */
  offset?: number | undefined;
  limit?: number | undefined;
}

/** One page of a text, ending with how to get the next. A line is redacted before it is cut. */
export async function pageOf(chunks: Chunks, window: Window, redact: (text: string) => string): Promise<ToolResult> {
  const first = Math.max(window.offset ?? 1, 1);
  const limit = Math.min(window.limit ?? PAGE_LINES, PAGE_LINES);
  const shown: string[] = [];
  const result = (note = ''): ToolResult => ({ text: shown.join('\n') + note, outcome: count(shown.length, 'line') });
  let number = 0;
  let room = PAGE_BYTES;

  for await (const batch of batchesOfLines(chunks)) {
    for (const line of batch) {
      if (++number < first) continue;
      room -= Buffer.byteLength(line) + 1;
      if (shown.length >= limit || (room < 0 && shown.length > 0)) {
        return result(`\n\n[Lines ${first}-${number - 1}. There is more: continue with offset ${number}.]`);
      }
      shown.push(room < 0 ? cut(redact(line), number) : line);
    }
  }
  if (number === 0) return result('[Empty.]');
  if (number < first) throw new Error(`Offset ${first} is past the end: there are ${count(number, 'line')}.`);
  return result();
}

const cut = (line: string, number: number): string =>
  `${Buffer.from(line).toString('utf8', 0, PAGE_BYTES)}\n[Line ${number} is cut at ${PAGE_KB} KB.]`;

async function* batchesOfLines(chunks: Chunks): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = splitLines(rest + chunk);
    rest = lines.pop()?.slice(0, 2 * PAGE_BYTES) ?? '';
    yield lines;
  }
  if (rest !== '') yield [rest];
}
