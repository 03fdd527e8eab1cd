import fs from 'node:fs';
import path from 'node:path';
import { bytePath, existingPath, remove } from '../os/files.ts';
import type { Git } from './git.ts';
import { readStatus, withSameBytes } from './status.ts';
import { checkedOut, fetchIfMissing, submodulesOf } from './submodules.ts';

/** Puts a repository back as it was, and removes the files that are new and not ignored. */
export type Restore = () => Promise<void>;

/** The files whose content would be lost if the checkout were moved to `commit`. */
export async function uncommitted(git: Git, commit: string): Promise<string[]> {
  const { files } = await readStatus(git);
  const same = new Set(await withSameBytes(git, files));
  const edited = files.filter((file) => file.kind === 'changed' && !same.has(file) && !/^S\.\./.test(file.submodule));
  const untracked = files.filter(({ kind }) => kind === 'untracked');
  const theirs = untracked.length > 0 ? await git.run(['diff-tree', '-r', '-z', '--name-only', 'HEAD', commit]) : '';
  const names = new Set(theirs.split('\0'));
  return [...edited, ...untracked.filter((file) => names.has(file.path))].map((file) => file.path);
}

/**
 * Moves the checkout and the submodules that it has to `commit`. A mode that an earlier step set is kept.
 * `undo` is filled as it goes, so that it also holds after a failure half-way.
 */
export async function checkOut(git: Git, commit: string, undo: Restore[]): Promise<void> {
  const { commit: head, files } = await readStatus(git);
  if (head === commit) return;
  const branch = (await git.try(['symbolic-ref', '--short', '-q', 'HEAD']))?.trim();
  const before = new Set(files.map((file) => file.path));
  const modes = files
    .filter((file) => file.modeChanged && file.state === '.M')
    .map((file) => ({ file: path.join(git.root, file.path), mode: fs.lstatSync(bytePath(git.root, file.path)).mode }));

  async function switchTo(here: Git, ...target: string[]): Promise<void> {
    await here.use((client) => client.checkout(['--quiet', '--force', ...target, '--']));
    // The commit may have put a link there, or above it.
    for (const { file, mode } of modes) if (existingPath(file) === file) fs.chmodSync(file, mode);
  }

  undo.push(async () => {
    // This must happen after a cancellation too.
    const here = git.at(git.root, {});
    await switchTo(here, branch ?? head);
    for (const file of (await readStatus(here)).files) {
      if (file.kind === 'untracked' && !before.has(file.path)) remove(bytePath(git.root, file.path));
    }
  });
  await switchTo(git, '--detach', commit);
  for (const [folder, at] of await submodulesOf(git, commit)) {
    const submodule = checkedOut(git, folder);
    if (!submodule) continue;
    await fetchIfMissing(submodule, at);
    await checkOut(submodule, at, undo);
  }
}
