import fs from 'node:fs';
import path from 'node:path';
import { snapshotName } from '../checks/tree-files.ts';
import type { Check } from '../core/result.ts';
import { ABSENT, type Change, isNested, type Snapshot } from '../git/trees.ts';
import type { Workspace } from '../runtime/workspace.ts';
import type { ChangeSet } from './saved-patch.ts';

/** Tells an act's changes from what was there before it, and from what the checks leave behind. */
export interface Tracker {
  /** The act's changes so far. */
  changes(): Promise<ChangeSet>;
  /** The files and folders that git ignored when it last looked. */
  ignored(): string[];
  /** Runs the checks on `changes`. New files among the `outOfScope` are the checks' own if the checks make them again. */
  verify(
    changes: ChangeSet,
    outOfScope: Change[],
    run: () => Promise<Check[]>,
  ): Promise<{ failures: Check[]; changes: ChangeSet; rewritten: string[] }>;
  /** Takes out of the working tree what the checks left where `unwanted` says, and names it. */
  removeArtifacts(unwanted: (change: Change) => boolean): Promise<string[]>;
}

/** `kept` names the act's files that count even where git ignores them. */
export function trackChanges({ root, trees }: Workspace, baseline: Snapshot, kept: () => string[]): Tracker {
  let checkArtifacts: Change[] = [];
  let afterChecks = baseline.tree;

  let ignored = baseline.ignored ?? [];

  async function snapshot(): Promise<Snapshot> {
    const now = await trees.snapshot({
      ...baseline,
      untracked: [...(baseline.untracked ?? []), ...kept().map(snapshotName)],
    });
    ignored = now.ignored ?? [];
    return now;
  }

  const isThere = (change: Change): boolean => fs.existsSync(path.join(root, change.path));

  /** The working tree, and the checks' files in it that nobody has written over. */
  async function look(): Promise<{ tree: string; head: string; untouched: Change[] }> {
    const { tree, commit: head } = await snapshot();
    if (checkArtifacts.length === 0) return { tree, head, untouched: [] };
    const differing = new Set((await trees.changes(afterChecks, tree)).map((change) => change.path));
    return { tree, head, untouched: checkArtifacts.filter((change) => !differing.has(change.path)) };
  }

  return {
    ignored: () => ignored.map((name) => Buffer.from(name, 'latin1').toString()),

    async changes() {
      const { tree, head, untouched } = await look();
      return { baseline, head, tree: await trees.revert(tree, untouched) };
    },

    async verify(changes, outOfScope, run) {
      const added = outOfScope.filter((change) => change.before.mode === ABSENT && !isNested(change));
      const bare = await trees.revert(changes.tree, added);
      await trees.move(changes.tree, bare);
      let checked = changes;
      let failures: Check[];
      try {
        failures = await run();
      } finally {
        checked = { ...changes, tree: await trees.revert(changes.tree, added.filter(isThere)) };
        await trees.move(bare, checked.tree);
        afterChecks = (await snapshot()).tree;
        // Where a formatter rewrote the act's own files, what passed the checks is its version.
        const own = new Set((await trees.changes(baseline.tree, checked.tree)).map((change) => change.path));
        const made = await trees.changes(checked.tree, afterChecks);
        checkArtifacts = made.filter((change) => !own.has(change.path));
        checked = { ...changes, tree: await trees.revert(afterChecks, checkArtifacts) };
      }
      const rewritten = checkArtifacts.filter((change) => change.before.mode !== ABSENT).map((change) => change.path);
      return { failures, changes: checked, rewritten };
    },

    async removeArtifacts(unwanted) {
      const removed = checkArtifacts.some(unwanted) ? await look() : undefined;
      if (!removed) return [];
      const changes = removed.untouched.filter(unwanted);
      await trees.move(removed.tree, await trees.revert(removed.tree, changes));
      return changes.map((change) => change.path);
    },
  };
}
