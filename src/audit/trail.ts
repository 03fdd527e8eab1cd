import fs from 'node:fs';
import path from 'node:path';
import { failed, messageOf, StageError } from '../core/result.ts';
import type { Listener, RunEvent } from '../events/event.ts';
import { type ChainHead, decode, encode, isTorn, START, type TrailEntry } from './record.ts';
import { readTail } from './tail.ts';

export interface Trail {
  /** Throws `StageError` when the trail cannot be written, and again at every later step of the run. */
  listener: Listener;
  /** Ends this stage's part of the trail and returns the head digest. Throws `StageError` if any record was lost. */
  seal(): string;
  /** The hash of the last record so far. */
  head(): string | undefined;
  /** The digest that the file had before this stage, if it was sealed. */
  continues(): string | undefined;
}

/** The last record, and the file's size after it. */
type TrailEnd = ChainHead & { size: number };

/** These come from timers and sockets, or end the run, so a throw would only keep them from the other listeners. */
const CANNOT_STOP = new Set<RunEvent['type']>(['connection', 'hook_delivery', 'warning', 'session_end']);

const now = (): string => new Date().toISOString();

function sizeOf(file: string): number {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error('it is not a regular file');
  return stats?.size ?? 0;
}

function append(file: string, entry: TrailEntry, end: TrailEnd): TrailEnd {
  if (sizeOf(file) !== end.size) throw new Error('something else changed or removed it during the run');
  const { line, ...link } = encode(entry, end);
  fs.appendFileSync(file, line, { flush: entry.type === 'seal' });
  return { ...link, size: end.size + line.length };
}

/** The new record holds the torn line and is written over it, so the evidence stays and every line is JSON again. */
function recordInterruption(file: string, torn: Buffer, end: TrailEnd): TrailEnd {
  const entry: TrailEntry = { type: 'interrupted', ts: now(), torn: torn.toString('base64') || undefined };
  const { line, ...link } = encode(entry, end);
  const fd = fs.openSync(file, 'r+');
  try {
    fs.writeSync(fd, line, 0, line.length, end.size);
  } finally {
    fs.closeSync(fd);
  }
  return { ...link, size: end.size + line.length };
}

function findEnd(file: string): TrailEnd {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const size = sizeOf(file);
  if (size === 0) return { ...START, size };
  const { line, rest } = readTail(file, size);
  const last = line ? decode(line) : { ...START, type: undefined };
  if (!last || !isTorn(rest, last)) throw new Error('its last record was changed, so it cannot be carried on');
  const end = { seq: last.seq, hash: last.hash, size: size - rest.length };
  return last.type === 'seal' && rest.length === 0 ? end : recordInterruption(file, rest, end);
}

/** The digest of the trail in `file`, if there is one and it ends with a seal. */
export function lastSeal(file: string): string | undefined {
  const size = sizeOf(file);
  const line = size > 0 ? readTail(file, size).line : undefined;
  const last = line && decode(line);
  return last?.type === 'seal' ? last.hash : undefined;
}

/** Continues the chain in `file`, or starts one. The file is first touched by the first event. */
export function openTrail(file: string): Trail {
  let end: TrailEnd | undefined;
  let failure: StageError | undefined;
  let sealed = false;
  let continues: string | undefined;

  function write(entry: TrailEntry): void {
    if (failure || sealed) return;
    try {
      if (!end) continues = lastSeal(file);
      end = append(file, entry, end ?? findEnd(file));
    } catch (error) {
      const remedy = 'Fix that, move the file aside or choose another folder with --dir, then run again.';
      failure = new StageError(
        failed('internal', `Cannot write the audit trail ${file}: ${messageOf(error)}. ${remedy}`),
      );
    }
  }

  return {
    listener(event) {
      write(event);
      if (failure && !CANNOT_STOP.has(event.type)) throw failure;
    },
    head: () => end?.hash,
    continues: () => continues,
    seal() {
      write({ type: 'seal', ts: now() });
      sealed = true;
      if (failure || !end) throw failure;
      return end.hash;
    },
  };
}
