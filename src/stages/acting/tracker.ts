import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../../core/result.ts';
import { ABSENT, type Change, isNested, type Snapshot } from '../../git/trees.ts';
import type { Project } from '../session/project.ts';
import type { ChangeSet } from './work.ts';

/** Tells an act's changes from what was lying there before it, and from what the checks leave behind. */
export interface Tracker {
  /** The act's changes so far. */
  span(): Promise<ChangeSet>;
  /** Runs the checks on `span`. New files among the `strays` are the checks' own if the checks make them again. */
  verify(
    span: ChangeSet,
    strays: Change[],
    run: () => Promise<Check[]>,
  ): Promise<{ failures: Check[]; span: ChangeSet; rewritten: string[] }>;
  /** Takes out of the working tree what the checks left where `unwanted` says. */
  sweep(unwanted: (change: Change) => boolean): Promise<void>;
}

export function trackChanges(project: Project, baseline: Snapshot): Tracker {
  const { trees } = project;
  let leftovers: Change[] = [];
  let afterChecks = baseline.tree;

  const isThere = (change: Change): boolean => fs.existsSync(path.join(project.workspace, change.path));

  /** The working tree, and the leftovers in it that nobody has written over. */
  async function look(): Promise<{ tree: string; head: string; untouched: Change[] }> {
    const { tree, commit: head } = await trees.snapshot(baseline);
    if (leftovers.length === 0) return { tree, head, untouched: [] };
    const differing = new Set((await trees.changes(afterChecks, tree)).map((change) => change.path));
    return { tree, head, untouched: leftovers.filter((change) => !differing.has(change.path)) };
  }

  return {
    async span() {
      const { tree, head, untouched } = await look();
      return { baseline, head, tree: await trees.revert(tree, untouched) };
    },

    async verify(span, strays, run) {
      const added = strays.filter((change) => change.before.mode === ABSENT && !isNested(change));
      const bare = await trees.revert(span.tree, added);
      await trees.move(span.tree, bare);
      let checked = span;
      let failures: Check[];
      try {
        failures = await run();
      } finally {
        checked = { ...span, tree: await trees.revert(span.tree, added.filter(isThere)) };
        await trees.move(bare, checked.tree);
        afterChecks = (await trees.snapshot(baseline)).tree;
        // Where a formatter rewrote the act's own files, what passed the checks is its version.
        const own = new Set((await trees.changes(baseline.tree, checked.tree)).map((change) => change.path));
        const made = await trees.changes(checked.tree, afterChecks);
        leftovers = made.filter((change) => !own.has(change.path));
        checked = { ...span, tree: await trees.revert(afterChecks, leftovers) };
      }
      const rewritten = leftovers.filter((change) => change.before.mode !== ABSENT).map((change) => change.path);
      return { failures, span: checked, rewritten };
    },

    async sweep(unwanted) {
      if (leftovers.length === 0) return;
      const { tree, untouched } = await look();
      await trees.move(tree, await trees.revert(tree, untouched.filter(unwanted)));
    },
  };
}
