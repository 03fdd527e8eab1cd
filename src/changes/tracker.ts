import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../core/result.ts';
import { ABSENT, type Change, isNested, type Snapshot } from '../git/trees.ts';
import type { Workspace } from '../runtime/workspace.ts';
import type { ChangeSet } from './saved-patch.ts';

/** Tells an act's changes from what was there before it, and from what the checks leave behind. */
export interface Tracker {
  /** The act's changes so far. */
  changes(): Promise<ChangeSet>;
  /** Runs the checks on `changes`. New files among the `outOfScope` are the checks' own if the checks make them again. */
  verify(
    changes: ChangeSet,
    outOfScope: Change[],
    run: () => Promise<Check[]>,
  ): Promise<{ failures: Check[]; changes: ChangeSet; rewritten: string[] }>;
  /** Takes out of the working tree what the checks left where `unwanted` says. */
  removeArtifacts(unwanted: (change: Change) => boolean): Promise<void>;
}

export function trackChanges({ root, trees }: Workspace, baseline: Snapshot): Tracker {
  let checkArtifacts: Change[] = [];
  let afterChecks = baseline.tree;

  const isThere = (change: Change): boolean => fs.existsSync(path.join(root, change.path));

  /** The working tree, and the checks' files in it that nobody has written over. */
  async function look(): Promise<{ tree: string; head: string; untouched: Change[] }> {
    const { tree, commit: head } = await trees.snapshot(baseline);
    if (checkArtifacts.length === 0) return { tree, head, untouched: [] };
    const differing = new Set((await trees.changes(afterChecks, tree)).map((change) => change.path));
    return { tree, head, untouched: checkArtifacts.filter((change) => !differing.has(change.path)) };
  }

  return {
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
        afterChecks = (await trees.snapshot(baseline)).tree;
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
      if (checkArtifacts.length === 0) return;
      const { tree, untouched } = await look();
      await trees.move(tree, await trees.revert(tree, untouched.filter(unwanted)));
    },
  };
}
