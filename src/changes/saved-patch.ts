import type { SavedPatch } from '../approval/state.ts';
import { snapshotName } from '../checks/tree-files.ts';
import { sha256 } from '../core/digest.ts';
import { DEPENDENCIES } from '../gate/rehearsal.ts';
import type { Change, Snapshot, Trees } from '../git/trees.ts';
import { inside } from '../os/files.ts';

/** An agent's work as two trees: the repository without it, and with it. */
export interface ChangeSet {
  baseline: Snapshot;
  tree: string;
  /** Where the agent left HEAD, which its own commits may have moved. */
  head?: string;
}

export const patchOf = (work: Pick<SavedPatch, 'patch'>): Buffer => Buffer.from(work.patch, 'base64');

export const changesIn = (trees: Trees, { baseline, tree }: ChangeSet): Promise<Change[]> =>
  trees.changes(baseline.tree, tree);

/** The working tree, with the files of the saved work even where git ignores them. */
export const snapshotWith = (trees: Trees, work?: Pick<SavedPatch, 'files'>): Promise<Snapshot> =>
  trees.snapshot({ untracked: work?.files.map(snapshotName) });

/** A new file that the agent wrote with an edit tool belongs in the patch, even where git ignores it. */
export const createdIn = (root: string, created: Iterable<string>): string[] =>
  [...created].flatMap((file) => inside(root, file) ?? []).filter((file) => !DEPENDENCIES.test(file));

/** A patch's part for each file. Latin-1 keeps every byte as it is. */
const filesOf = (patch: Buffer): string[] => patch.toString('latin1').split(/^(?=diff --git )/m);

/** Whether the tree holds the patch already, could take it, or neither. */
async function stateIn(trees: Trees, tree: string, patch: Buffer): Promise<'applied' | 'pending' | undefined> {
  const [ahead, behind] = await Promise.all([trees.apply(tree, patch, 'forward'), trees.apply(tree, patch, 'reverse')]);
  // Some patches apply in both directions. A patch holds blob hashes, so only the right one gives it back exactly.
  if (behind && (!ahead || patch.equals(await trees.patch(behind, tree)))) return 'applied';
  return ahead ? 'pending' : undefined;
}

/** The working tree may hold all of the saved work, none, or a part. Undefined when some of it no longer applies. */
export async function locatePatch(trees: Trees, now: Snapshot, work?: SavedPatch): Promise<ChangeSet | undefined> {
  if (!work?.patch) return { baseline: now, tree: now.tree, head: work?.head };
  const whole = await stateIn(trees, now.tree, patchOf(work));
  const parts = { applied: '', pending: '' };
  for (const part of filesOf(patchOf(work))) {
    const state = whole ?? (await stateIn(trees, now.tree, Buffer.from(part, 'latin1')));
    if (!state) return undefined;
    parts[state] += part;
  }
  const apply = async (patch: string, direction: 'forward' | 'reverse'): Promise<string | undefined> =>
    patch ? trees.apply(now.tree, Buffer.from(patch, 'latin1'), direction) : now.tree;
  const [without, tree] = await Promise.all([apply(parts.applied, 'reverse'), apply(parts.pending, 'forward')]);
  return without && tree ? { baseline: { ...now, tree: without }, tree, head: work.head } : undefined;
}

export async function savePatch(trees: Trees, changes: ChangeSet, note: string): Promise<SavedPatch> {
  const { baseline, tree, head = baseline.commit } = changes;
  const [patch, changed] = await Promise.all([trees.patch(baseline.tree, tree), changesIn(trees, changes)]);
  // A `-diff` attribute or one NUL byte must not take a file's lines past a standing approval.
  const counted = patch.includes('\nGIT binary patch\n') ? await trees.patch(baseline.tree, tree, 'text') : patch;
  const hunks = filesOf(counted).flatMap((file) => file.split(/^@@ .*$/m).slice(1));
  const lines = hunks.join('').match(/^[+-]/gm)?.length ?? 0;
  const files = changed.map((change) => change.path);
  return { digest: sha256(patch), files, lines, note, head, patch: patch.toString('base64') };
}

/** The change set without the changes that `unwanted` picks. */
export async function dropChanges(
  trees: Trees,
  changes: ChangeSet,
  unwanted: (change: Change) => boolean,
): Promise<ChangeSet> {
  return { ...changes, tree: await trees.revert(changes.tree, (await changesIn(trees, changes)).filter(unwanted)) };
}

/** Whether this repository holds the saved work, and if so whether a person has committed it. */
export async function patchStatus(
  trees: Trees,
  now: Snapshot,
  { baseline }: ChangeSet,
  work: SavedPatch,
): Promise<'absent' | 'uncommitted' | 'committed'> {
  if (baseline.tree === now.tree) return 'absent';
  if (!now.commit || now.commit === work.head) return 'uncommitted';
  const uncommitted = await trees.changes(now.commit, now.tree);
  return uncommitted.some((change) => work.files.includes(change.path)) ? 'uncommitted' : 'committed';
}
