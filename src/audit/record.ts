import { sha256 } from '../core/digest.ts';
import { plainJson } from '../core/plain.ts';
import type { RunEvent } from '../events/event.ts';

/** The run's events, and the two records that the trail adds itself. */
export type TrailEntry =
  | RunEvent
  | { type: 'seal'; ts: string }
  /** The stage before this record never sealed the trail. `torn` is its half-written last line, in base64. */
  | { type: 'interrupted'; ts: string; torn?: string };

/** The last record of a chain. `seq` is also the record's line number. */
export interface ChainHead {
  seq: number;
  hash: string;
}

export type TrailRecord = TrailEntry & ChainHead & { version: 1; prev: string };

export const NEWLINE = 0x0a;
export const START: ChainHead = { seq: 0, hash: '0'.repeat(64) };

const ending = (hash: string): string => `,"hash":"${hash}"}`;
const ENDING_BYTES = ending(START.hash).length;
const ENDING = /,"hash":"[0-9a-f]{64}"\}/;

/** The hash covers the line's own bytes up to the hash field, so checking needs no canonical form. */
export function encode({ ts, ...entry }: TrailEntry, last: ChainHead): ChainHead & { line: Buffer } {
  const seq = last.seq + 1;
  const body = plainJson({ version: 1, seq, ts, ...entry, prev: last.hash }).slice(0, -1);
  const hash = sha256(body);
  return { seq, hash, line: Buffer.from(`${body}${ending(hash)}\n`) };
}

/** The record on a line, whether or not it was changed. */
export function parse(line: Buffer): TrailRecord | undefined {
  try {
    const record = JSON.parse(line.toString());
    return typeof record.type === 'string' && Number.isInteger(record.seq) ? record : undefined;
  } catch {
    return undefined;
  }
}

/** The record on a line, if its hash is right. */
export function decode(line: Buffer): TrailRecord | undefined {
  const expected = ending(sha256(line.subarray(0, -ENDING_BYTES)));
  return line.subarray(-ENDING_BYTES).toString() === expected ? parse(line) : undefined;
}

/** Whether the bytes after the last line break are what a killed writer leaves: the start of the next record. */
export function isTorn(rest: Buffer, last: ChainHead): boolean {
  const text = rest.toString();
  if (ENDING.test(text)) return decode(rest)?.prev === last.hash;
  const opening = `{"version":1,"seq":${last.seq + 1},`;
  return text.startsWith(opening) || opening.startsWith(text);
}
