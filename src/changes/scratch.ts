import { posix } from 'node:path';
import type { ToolRuntime } from '../agent/call.ts';
import { snapshotName, withChanges } from '../checks/tree-files.ts';
import { ABSENT } from '../git/trees.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { type ChangeSet, changesIn, createdIn, dropChanges } from './saved-patch.ts';

/** Tells a rehearsal's work from what set-up and the checks leave in the scratch tree. */
export interface ScratchTracker {
  changes(): Promise<ChangeSet>;
  /** Set-up and the checks make these files. They are no part of the work, nor is what lies beside them in a new folder. */
  leaveOut(artifacts: string[]): Promise<void>;
}

/** The scratch tree holds `start`, and has been set up. */
export async function trackScratch(
  { root, git, trees }: Workspace,
  start: ChangeSet,
  { created }: Pick<ToolRuntime, 'created'>,
): Promise<ScratchTracker> {
  // A copy's index trusts no file, so that every snapshot would read them all.
  await git.try(['update-index', '-q', '--refresh']);
  const restored = (await changesIn(trees, start)).map((change) => snapshotName(change.path));
  const opened = await trees.snapshot({ untracked: restored });
  let isArtifact = (_file: string): boolean => false;

  return {
    async changes() {
      const own = createdIn(root, created);
      const now = await trees.snapshot({
        ...opened,
        untracked: [...(opened.untracked ?? []), ...own.map(snapshotName)],
      });
      const tree = await withChanges(trees, start.tree, await trees.changes(opened.tree, now.tree));
      return dropChanges(
        trees,
        { ...start, tree },
        ({ path, before }) => before.mode === ABSENT && isArtifact(path) && !own.includes(path),
      );
    },

    async leaveOut(artifacts) {
      if (artifacts.length === 0) return;
      const existing = new Set([...(await trees.list(start.baseline.tree)).keys()].flatMap(withFolders));
      const made = new Set(artifacts.flatMap(withFolders).filter((name) => !existing.has(name)));
      isArtifact = (file) => withFolders(file).some((name) => made.has(name));
    },
  };
}

const withFolders = (file: string): string[] => (file === '.' ? [] : [file, ...withFolders(posix.dirname(file))]);
