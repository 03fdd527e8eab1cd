// One file a chunk, named for its text: two runs that store at once never write over each other's work, and two
// branches that carry memory merge without a conflict.
import { createHash } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { listIfExists } from '../../os/files.ts';
import { putFile, readBytes } from '../files/access.ts';

/** About what a small embedding model reads before it truncates. */
const CHUNK_CHARS = 1000;

export interface Chunk {
  id: string;
  text: string;
  /** ISO 8601. */
  stored_at: string;
  /** Of length 1, so that a dot product is a cosine. */
  embedding?: { model: string; vector: Float32Array };
}

const record = z.object({
  version: z.literal(1),
  text: z.string().min(1).max(CHUNK_CHARS),
  stored_at: z.string(),
  embedding: z.object({ model: z.string(), vector: z.string() }).optional(),
});

/** Splits at a paragraph, else a line, else a word. */
export function chunksOf(content: string): Chunk[] {
  const chunks: Chunk[] = [];
  for (let rest = content.trim(); rest !== ''; ) {
    const breaks = ['\n\n', '\n', ' '].map((gap) => rest.lastIndexOf(gap, CHUNK_CHARS));
    const end = rest.length <= CHUNK_CHARS ? rest.length : (breaks.find((at) => at > CHUNK_CHARS / 2) ?? CHUNK_CHARS);
    const text = rest.slice(0, end).trim();
    const id = createHash('sha256').update(text).digest('hex').slice(0, 16);
    chunks.push({ id, text, stored_at: new Date().toISOString() });
    rest = rest.slice(end).trim();
  }
  return chunks;
}

const fileOf = (dir: string, id: string): string => path.join(dir, 'chunks', `${id}.json`);

export const storedIds = (dir: string): string[] =>
  listIfExists(path.join(dir, 'chunks')).flatMap((name) => name.match(/^([\w-]+)\.json$/)?.[1] ?? []);

export function writeChunk(dir: string, { id, text, stored_at, embedding }: Chunk): void {
  const packed = embedding && { ...embedding, vector: Buffer.from(embedding.vector.buffer).toString('base64') };
  putFile(
    fileOf(dir, id),
    Buffer.from(`${JSON.stringify({ version: 1, text, stored_at, embedding: packed }, null, 2)}\n`),
  );
}

/** Undefined for a file that is damaged, or from another version. */
export function readChunk(dir: string, id: string): Chunk | undefined {
  try {
    const { text, stored_at, embedding } = record.parse(JSON.parse(readBytes(fileOf(dir, id)).toString()));
    if (!embedding) return { id, text, stored_at };
    const vector = new Float32Array(new Uint8Array(Buffer.from(embedding.vector, 'base64')).buffer);
    return { id, text, stored_at, embedding: { ...embedding, vector } };
  } catch {
    return undefined;
  }
}
