import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../../events/result.ts';
import { ABSENT, type Change, GITLINK, type Snapshot } from '../../workspace/snapshot.ts';
import type { Project } from '../session/project.ts';
import type { Span } from './work.ts';

/** Tells an act's changes from what was lying there before it, and from what the checks leave behind. */
export interface Tracker {
  /** The act's changes so far. */
  span(): Promise<Span>;
  /** Runs the checks on `span`. New files among the `strays` are the checks' own if the checks make them again. */
  verify(span: Span, strays: Change[], run: () => Promise<Check[]>): Promise<{ failures: Check[]; span: Span }>;
  /** Takes out of the working tree what the checks left where `unwanted` says. */
  sweep(unwanted: (change: Change) => boolean): Promise<void>;
}

export function trackChanges(project: Project, baseline: Snapshot): Tracker {
  const { trees } = project;
  let leftovers: Change[] = [];
  let afterChecks = baseline.tree;

  const isThere = (change: Change): boolean => fs.existsSync(path.join(project.workspace, change.path));

  /** The working tree, and the leftovers in it that nobody has written over. */
  async function look(): Promise<{ tree: string; untouched: Change[] }> {
    const { tree } = await trees.snapshot();
    if (leftovers.length === 0) return { tree, untouched: [] };
    const differing = new Set((await trees.changes(afterChecks, tree)).map((change) => change.path));
    return { tree, untouched: leftovers.filter((change) => !differing.has(change.path)) };
  }

  return {
    async span() {
      const { tree, untouched } = await look();
      return { baseline, tree: await trees.revert(tree, untouched) };
    },

    async verify(span, strays, run) {
      const added = strays.filter((change) => change.before.mode === ABSENT && change.after.mode !== GITLINK);
      const bare = await trees.revert(span.tree, added);
      await trees.move(span.tree, bare);
      let checked = span;
      let failures: Check[];
      try {
        failures = await run();
      } finally {
        checked = { baseline, tree: await trees.revert(span.tree, added.filter(isThere)) };
        await trees.move(bare, checked.tree);
        afterChecks = (await trees.snapshot()).tree;
        leftovers = await trees.changes(checked.tree, afterChecks);
      }
      return { failures, span: checked };
    },

    async sweep(unwanted) {
      if (leftovers.length === 0) return;
      const { tree, untouched } = await look();
      await trees.move(tree, await trees.revert(tree, untouched.filter(unwanted)));
    },
  };
}
