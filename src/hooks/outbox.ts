// Queued webhooks are written down, so that the next stage can send those that a SIGKILL cut off.

import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parseOrNothing } from '../config/json.ts';
import type { Hook, HookPoint } from '../config/task.ts';
import { digestOf } from '../core/digest.ts';
import { plainJson } from '../core/plain.ts';
import { messageOf, type Receipt } from '../core/result.ts';
import { readIfExists } from '../os/files.ts';
import type { HookMessage } from './attempt.ts';

/** `hook` is a digest, since a hook's URL and headers may be secrets. */
export type QueuedMessage = HookMessage & { hook: string };

export interface Outbox {
  /** What an earlier stage queued and never finished with. It stays here until `done`. */
  unsent(): QueuedMessage[];
  add(message: QueuedMessage): void;
  done(id: string): void;
}

export const hookKey = (point: HookPoint, hook: Hook): string => digestOf({ point, hook }).slice(0, 16);

export function openOutbox(dir: string): Outbox {
  const file = path.join(dir, 'outbox.jsonl');
  const open = new Set<string>();

  function record(entry: object): void {
    try {
      // The line break comes first, so that a line which a kill cut short spoils no other.
      if (open.size > 0) fs.appendFileSync(file, `\n${plainJson(entry)}`);
      else fs.rmSync(file, { force: true });
    } catch {
      // The message is still sent. A run folder that cannot be written stops the run through the audit trail.
    }
  }

  return {
    unsent() {
      const lines = readIfExists(file)?.toString().split('\n').map(parseOrNothing) ?? [];
      if (lines.length === 0) return [];
      const queued = z.object({ id: z.string(), hook: z.string(), payload: z.looseObject({ event: z.string() }) });
      const done = new Set(lines.map((line) => Object(line).done));
      const left = lines.filter(
        (line): line is QueuedMessage => queued.safeParse(line).success && !done.has(Object(line).id),
      );
      for (const { id } of left) open.add(id);
      return left;
    },
    add(message) {
      open.add(message.id);
      record(message);
    },
    done(id) {
      if (open.delete(id)) record({ done: id });
    },
  };
}

/** Keeps a body for sending by hand, without the URL's path or the headers, which are secrets. */
export function saveUndelivered(dir: string, receipt: Receipt, body: object): void {
  try {
    fs.mkdirSync(dir, { recursive: true });
    fs.appendFileSync(path.join(dir, 'undelivered.jsonl'), `${plainJson({ version: 1, ...receipt, body })}\n`);
  } catch (error) {
    receipt.error += `; it could not be saved either: ${messageOf(error)}`;
  }
}
