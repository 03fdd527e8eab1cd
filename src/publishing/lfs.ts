import fs from 'node:fs';
import { failed, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { type LfsContent, lfsFile, storeLfs } from '../git/lfs.ts';
import { pushLfsObjects } from '../git/transfer.ts';
import type { Change } from '../git/trees.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { refusedByRemote } from './remote.ts';

/** Uploads the content behind the changes' Git LFS pointers. Without it, the branch could not be checked out. */
export async function uploadLfs(
  { git, trees }: Workspace,
  changes: Change[],
  saved: LfsContent = {},
): Promise<Outcome | undefined> {
  const oids = await trees.lfsObjects(changes);
  if (oids.length === 0) return undefined;
  const storage = await trees.lfsStorage();
  storeLfs(storage, saved);
  const missing = oids.filter((oid) => !fs.existsSync(lfsFile(storage, oid)));
  if (missing.length > 0) {
    const next = 'Publish from the checkout where the act ran, or make a new plan.';
    return failed('publish', `The patch points to Git LFS content that is not here: ${someOf(missing)}. ${next}`);
  }
  if ((await git.try(['lfs', 'version'])) === undefined) {
    return failed('publish', 'The patch changes files in Git LFS, and this job lacks git-lfs. Install it.');
  }
  await pushLfsObjects(git, oids).catch(refusedByRemote);
  return undefined;
}
