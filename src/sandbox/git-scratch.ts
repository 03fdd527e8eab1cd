import fs from 'node:fs';
import path from 'node:path';
import { entriesOf } from '../os/files.ts';
import { readText, withoutCredentials } from '../os/repository.ts';
import type { InnerMount } from './outer.ts';

/** Where tools such as husky and Git LFS write as they go. */
const SCRATCH = ['config', 'hooks', 'lfs'];
/** Nothing reads these, and every mount slows the command. */
const UNUSED = /^(description|branches|COMMIT_EDITMSG|.*\.lock)$/;

/**
 * Mounts that give one command a git folder whose settings, hooks and new entries take writes. The index, refs and
 * objects stay read-only: a `git stash` that succeeded and was then thrown away would lose work.
 */
export function gitScratch(gitFolder: string, scratch: string): InnerMount[] {
  fs.mkdirSync(path.join(scratch, 'hooks'), { recursive: true });
  fs.writeFileSync(path.join(scratch, 'config'), withoutCredentials(readText(path.join(gitFolder, 'config'))));
  const kept = entriesOf(gitFolder).filter(({ name }) => !SCRATCH.includes(name) && !UNUSED.test(name));
  return [
    ['--bind', scratch, gitFolder],
    ...kept.map(({ name }): InnerMount => ['--ro-bind-try', path.join(gitFolder, name), path.join(gitFolder, name)]),
  ];
}
