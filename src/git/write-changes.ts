import fs from 'node:fs';
import path from 'node:path';
import { bytePath, existingPath } from '../os/files.ts';
import { ABSENT, type Change, hasContent, setEntries } from './change.ts';
import type { PrivateObjects } from './objects.ts';

/** Also removes the folders that this leaves empty, as git does. It follows no link. */
function removeFile(root: string, file: string): void {
  const folder = path.join(root, path.dirname(file));
  if ((existingPath(folder) ?? folder) !== folder) return;
  fs.rmSync(bytePath(root, file), { force: true });
  try {
    for (let at = path.dirname(file); at !== '.'; at = path.dirname(at)) fs.rmdirSync(bytePath(root, at));
  } catch {
    // That folder holds something else.
  }
}

/** Git knows only the executable bit, and would make a private file readable to all. */
function permissionsFor(root: string, { path: file, before, after }: Change): number | undefined {
  if (!before.mode.startsWith('100') || !after.mode.startsWith('100')) return undefined;
  const mode = fs.lstatSync(bytePath(root, file), { throwIfNoEntry: false })?.mode;
  if (mode === undefined || before.mode === after.mode) return mode;
  return after.mode === '100755' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** Makes the changes in the working tree. Git writes each file as a checkout would, through its filters. */
export async function writeChanges({ git, options, withFile }: PrivateObjects, changes: Change[]): Promise<void> {
  const written = changes.filter(({ after }) => hasContent(after));
  const permissions = written.map((change) => permissionsFor(git.root, change));
  for (const { path: file, before, after } of changes) {
    if (hasContent(before) && after.mode === ABSENT) removeFile(git.root, file);
  }
  if (written.length === 0) return;

  await withFile(async (index) => {
    const shared = await options();
    const inIndex = { ...shared, env: { ...shared.env, GIT_INDEX_FILE: index } };
    const [args, input] = setEntries(written.map(({ path: file, after }) => [file, after]));
    await git.run(args, { ...inIndex, input });
    await git.run(['checkout-index', '--all', '--force'], inIndex);
  });
  for (const [at, { path: file }] of written.entries()) {
    const mode = permissions[at];
    if (mode !== undefined) fs.chmodSync(bytePath(git.root, file), mode & 0o777);
  }
}
