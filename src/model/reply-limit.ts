import type { ModelSpec } from '../config/task.ts';
import { ModelError } from './error.ts';

const MIB = 1024 * 1024;
const MAX_DOCUMENT_BYTES = 4 * MIB;
const MAX_STREAM_BYTES = 64 * MIB;
/** A stream may wrap each token in an event of its own, of some 300 bytes. */
const BYTES_PER_TOKEN = 512;

/** The most bytes that are read of one reply, where the stage may use `tokens`. */
export const replyLimit = ({ max_output_tokens = Infinity }: ModelSpec, tokens = Infinity): number =>
  Math.min(MAX_STREAM_BYTES, MAX_DOCUMENT_BYTES + BYTES_PER_TOKEN * Math.min(tokens, max_output_tokens));

/** The body's chunks. Past the limit it closes the connection and throws. */
export async function* bounded({ body }: Response, maxBytes: number): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new ModelError('too_long', `a reply of more than ${Math.floor(maxBytes / MIB)} MiB, the most that is read`);
    }
    yield chunk;
  }
}

/** A body that is no stream, such as an error. */
export async function readWhole(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of bounded(response, MAX_DOCUMENT_BYTES)) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}
