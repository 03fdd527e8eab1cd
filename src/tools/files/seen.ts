// Read before write: a file may be changed only as the model last saw it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { MASK } from '../../events/redact.ts';
import type { ToolContext } from '../tool.ts';
import { type Attributes, deleteFile, openFile, putFile, statOf } from './access.ts';

/** Larger files are read as a stream, and cannot be edited. */
const MAX_FILE_MB = 32;
export const isHuge = (stat: fs.Stats): boolean => stat.size > MAX_FILE_MB * 2 ** 20;

export interface Content {
  bytes: Buffer;
  attributes?: Attributes;
}

const fingerprint = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('base64');

export function markSeen(file: string, bytes: Buffer, context: ToolContext): void {
  context.seen.set(file, fingerprint(bytes));
}

/** The content of a file that is about to change, or undefined if there is no such file. */
export function contentToChange(file: string, name: string, context: ToolContext): Content | undefined {
  if (!statOf(file)) return undefined;
  const fd = openFile(file, name);
  try {
    const stat = fs.fstatSync(fd);
    if (isHuge(stat)) throw new Error(`${name} is over ${MAX_FILE_MB} MB, too large to edit. Use a command.`);
    const seen = context.seen.get(file);
    if (!seen) {
      throw new Error(`${name} exists: read it first with read_file (a part will do; the shell does not count).`);
    }
    const bytes = fs.readFileSync(fd);
    if (seen !== fingerprint(bytes)) {
      throw new Error(`${name} has changed on disk since you last read it. Read it again, then retry.`);
    }
    return { bytes, attributes: stat };
  } finally {
    fs.closeSync(fd);
  }
}

/** Writes the file, or with no content deletes it. The model knows what it wrote, so that counts as seen. */
export function save(file: string, content: Content | undefined, context: ToolContext): void {
  if (content) {
    putFile(file, content.bytes, content.attributes);
    markSeen(file, content.bytes, context);
  } else {
    deleteFile(file);
    context.seen.delete(file);
  }
}

/** The model sees a file's secrets masked, and writing back what it saw would destroy them. */
export function refuseMask(name: string, before: string, after: string, { redactor }: ToolContext): void {
  if (after.split(MASK).length <= before.split(MASK).length || redactor.text(before) === before) return;
  throw new Error(`${MASK} stands for a secret that you cannot see, and is not in ${name}. Edit around that text.`);
}
