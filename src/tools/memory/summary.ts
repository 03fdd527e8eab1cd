// MEMORY.md: whatever the owner wrote there, then one line for each thing that was stored.
import path from 'node:path';
import { clip } from '../../core/wording.ts';
import { appendText, readBytes, statOf } from '../files/access.ts';
import type { Chunk } from './chunks.ts';

const SHOWN_CHARS = 4000;
const GIST_CHARS = 200;

const fileOf = (dir: string): string => path.join(dir, 'MEMORY.md');

/** When it is long, its first lines and its newest. */
export function readSummary(dir: string): string | undefined {
  if (!statOf(fileOf(dir))?.isFile()) return undefined;
  const text = readBytes(fileOf(dir)).toString().trim();
  if (text.length <= SHOWN_CHARS) return text || undefined;
  const head = text.slice(0, SHOWN_CHARS / 2).replace(/\S*$/, '');
  const tail = text.slice(-SHOWN_CHARS / 2).replace(/^\S*/, '');
  return `${head}\n[Some is left out here. memory_search finds all that was stored.]\n${tail}`;
}

export function addGist(dir: string, { text, stored_at }: Chunk): void {
  const file = fileOf(dir);
  const open = statOf(file)?.isFile() && /[^\n]$/.test(readBytes(file).toString());
  appendText(file, `${open ? '\n' : ''}- ${stored_at.slice(0, 10)}: ${clip(text.replace(/\s+/g, ' '), GIST_CHARS)}\n`);
}
