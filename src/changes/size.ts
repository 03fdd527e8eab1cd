import { ABSENT, type Change, type Trees } from '../git/trees.ts';
import { type ChangeSet, changesIn, dropChanges, MAX_WORK_BYTES } from './saved-patch.ts';

/** The changes without their largest files, if the patch would be over the limit. No such patch is read into memory. */
export async function withinLimit(
  trees: Trees,
  changes: ChangeSet,
  limit = MAX_WORK_BYTES,
): Promise<{ changes: ChangeSet; oversized: string[] }> {
  const changed = await changesIn(trees, changes);
  const sizes = await trees.sizes(changed.flatMap(({ before, after }) => [before, after]));
  const sizeOf = ({ before, after }: Change): number => (sizes.get(before.blob) ?? 0) + (sizes.get(after.blob) ?? 0);
  let total = changed.reduce((sum, change) => sum + sizeOf(change), 0);
  const moved = new Set(changed.map(({ before }) => before.blob));
  const isNewAndLarge = (change: Change): boolean =>
    change.before.mode === ABSENT && !moved.has(change.after.blob) && sizeOf(change) > limit;
  // A large file that was moved, or edited in one place, still makes a small patch.
  const fits =
    total <= limit ||
    (!changed.some(isNewAndLarge) && (await trees.patchSize(changes.baseline.tree, changes.tree)) <= limit);
  if (fits) return { changes, oversized: [] };

  const oversized = new Set<string>();
  for (const change of changed.toSorted((a, b) => sizeOf(b) - sizeOf(a))) {
    if (total <= limit) break;
    oversized.add(change.path);
    total -= sizeOf(change);
  }
  return { changes: await dropChanges(trees, changes, ({ path }) => oversized.has(path)), oversized: [...oversized] };
}
