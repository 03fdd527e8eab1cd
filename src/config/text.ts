import fs from 'node:fs';
import path from 'node:path';
import { invalid, messageOf, StageError } from '../core/result.ts';

export const MAX_BYTES = 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  ENOTDIR: 'there is no such file. Check the path.',
  EACCES: 'this user may not read it. Check its permissions.',
};

/** A file as messages name it: by the short way from `cwd`, if it lies inside. */
export function displayName(file: string, cwd: string): string {
  const relative = path.relative(cwd, file);
  return relative === '' || relative.split(path.sep)[0] === '..' ? file : relative;
}

/** The text of a file that a person saved, whatever its byte order mark, Unicode encoding and line ends. */
export function readText(file: string, name: string = file): string {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile())
      throw new Error(`it is ${stats.isDirectory() ? 'a folder' : 'a pipe or device'}. Name a file.`);
    if (stats.size > MAX_BYTES) throw new Error('it is larger than the limit of 1 MiB. Shorten it.');
    const text = decode(fs.readFileSync(file));
    if (text.trim() === '') throw new Error('it is empty. Check that it was saved in full.');
    return text.replace(/\r\r\n|\r\n?/g, '\n');
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new StageError(invalid(`Cannot read ${name}: ${cause}`));
  }
}

function decode(bytes: Buffer): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // Guessing at a legacy code page would give one file different meanings.
  }
  throw new Error('it is not text in UTF-8 or UTF-16. Save it as UTF-8.');
}

/** Without a byte order mark, UTF-16 shows in the zero half of the first character. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
