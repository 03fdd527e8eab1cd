import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { existingPath } from '../os/files.ts';

/** The real path of a program on a PATH. */
export function findProgram(name: string, searchPath: string): string | undefined {
  const file = searchPath
    .split(':')
    .map((folder) => path.join('/', folder, name))
    .find((candidate) => fs.existsSync(candidate));
  return file && existingPath(file);
}

export function requireProgram(name: string, searchPath: string): string {
  const file = findProgram(name, searchPath);
  if (!file) throw new StageError(failed('sandbox', `${name} is not on the PATH, outside the workspace. Install it.`));
  return file;
}
