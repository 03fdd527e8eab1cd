/* What the checks may rest on, though no patch holds it. */
import fs from 'node:fs';
import path from 'node:path';
import { someOf } from '../core/wording.ts';
import type { Snapshot, Trees } from '../git/trees.ts';
import { walk } from '../os/scan.ts';
import type { RunContext } from '../runtime/context.ts';

/** A folder with more changed files than this is named in their place. */
const NAMED_IN_FOLDER = 5;

/** Those of the ignored files and folders under `root` that have changed since the epoch milliseconds. */
export function changedSince(root: string, ignored: string[], since: number): string[] {
  const isChanged = (file: string): boolean => (fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) > since;
  return ignored.flatMap((entry) => {
    const top = path.join(root, entry.replace(/\/$/, ''));
    const found = isChanged(top) ? [top] : [];
    walk(top, (file) => {
      if (found.length <= NAMED_IN_FOLDER && isChanged(file)) found.push(file);
      return found.length <= NAMED_IN_FOLDER;
    });
    // A folder counts only for what was deleted in it.
    const deepest = found.filter((file) => !found.some((other) => other.startsWith(`${file}/`)));
    return found.length > NAMED_IN_FOLDER ? [entry] : deepest.map((file) => path.relative(root, file));
  });
}

export async function warnOfUncommitted(
  { config, emit }: RunContext,
  trees: Trees,
  { commit, tree }: Snapshot,
): Promise<void> {
  const changes = commit && config.task.verify.length > 0 ? await trees.changes(commit, tree) : [];
  if (changes.length === 0) return;
  const files = someOf(changes.map((change) => change.path));
  emit({ type: 'warning', message: `The checks ran with uncommitted changes that are not in the patch: ${files}.` });
}
