import fs from 'node:fs';
import { invalid, messageOf, StageError } from '../core/result.ts';
import { NEWLINE, parse, type TrailRecord } from './record.ts';

/** Lines as bytes, because decoding would hide some changes. Only the last can lack its line break. */
export async function* readLines(file: string): AsyncIterable<{ bytes: Buffer; whole: boolean }> {
  let parts: Buffer[] = [];
  try {
    for await (const chunk of fs.createReadStream(file) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        yield { bytes: Buffer.concat([...parts, chunk.subarray(start, end)]), whole: true };
        parts = [];
        start = end + 1;
      }
      if (start < chunk.length) parts.push(chunk.subarray(start));
    }
  } catch (error) {
    throw new StageError(invalid(`Cannot read ${file}: ${messageOf(error)}. Name the audit.jsonl of a run folder.`));
  }
  if (parts.length > 0) yield { bytes: Buffer.concat(parts), whole: false };
}

/** Every whole record that can be read. Whether they can be trusted is for `verifyTrail` to say. */
export async function* readTrail(file: string): AsyncIterable<TrailRecord> {
  for await (const { bytes, whole } of readLines(file)) {
    const record = whole && parse(bytes);
    if (record) yield record;
  }
}
