import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../os/files.ts';
import { gitFolders, submodulePaths } from '../os/repository.ts';
import type { Git } from './git.ts';
import { checkedOut, fetchIfMissing, submodulesOf } from './submodules.ts';

/** git-crypt looks for its keys in the worktree's own git folder. */
function shareFilterKeys(git: Git, root: string): void {
  const [keys = '', link = ''] = [git.root, root].map((tree) =>
    path.join(gitFolders(path.join(tree, '.git')).own, 'git-crypt'),
  );
  if (fs.existsSync(keys)) fs.symlinkSync(keys, link);
}

/** Checks a trusted commit out at `root`, with the filters and the submodules that the checkout has. */
export async function addWorktree(git: Git, root: string, commit: string): Promise<void> {
  const worktree = (): Git => git.at(root);
  await git.run(['worktree', 'add', '--force', '--detach', '--no-checkout', root, commit]);
  shareFilterKeys(git, root);
  await worktree().use((client) => client.reset(['--hard', '--quiet']));
  if (submodulePaths(root).length === 0) return;

  const known = await submodulesOf(git, 'HEAD');
  for (const [folder, at] of await submodulesOf(git, commit)) {
    const submodule = checkedOut(git, folder);
    if (submodule) {
      await fetchIfMissing(submodule, at);
      await addWorktree(submodule, path.join(root, folder), at);
    } else if (!known.has(folder)) {
      // It is newer than the checkout, whose owner has had no chance to leave it out.
      await worktree().use((client) => client.submoduleUpdate(['--init', '--recursive', '--', folder]), {
        remote: true,
      });
    }
  }
}

export async function removeWorktree(git: Git, root: string): Promise<void> {
  remove(root);
  await git.try(['worktree', 'remove', '--force', root]);
  for (const folder of submodulePaths(git.root)) {
    const submodule = checkedOut(git, folder);
    if (submodule) await removeWorktree(submodule, path.join(root, folder));
  }
}
