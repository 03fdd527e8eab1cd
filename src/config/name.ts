import path from 'node:path';
import { sha256 } from '../core/digest.ts';

/** Safe as a folder, a git ref, a branch and a word in a comment, on every system. */
export const TASK_NAME = /^(?!.*\.lock$)(?=.{1,64}$)\w[\w-]*(\.[\w-]+)*$/;

/** The name of a task that gives none: `Résumé check.yaml` is `Resume-check`. */
export function nameFromFile(file: string): string {
  const stem = path.parse(file).name.normalize('NFKD');
  if (TASK_NAME.test(stem)) return stem;
  const unaccented = stem.replace(/\p{M}/gu, '');
  const name = unaccented.match(/\w+/g)?.join('-') ?? '';
  if (TASK_NAME.test(name) && !/(?!\w)[\p{L}\p{N}]/u.test(unaccented)) return name;
  // Letters are lost, so a digest keeps two such tasks from sharing their state.
  return `${name.slice(0, 55) || 'task'}-${sha256(stem).slice(0, 8)}`;
}
