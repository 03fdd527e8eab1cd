import type { SavedPatch } from '../approval/state.ts';
import { snapshotName } from '../checks/tree-files.ts';
import { sha256 } from '../core/digest.ts';
import { DEPENDENCIES } from '../gate/rehearsal.ts';
import { unlessFailed } from '../git/git.ts';
import { loadLfs, storeLfs } from '../git/lfs.ts';
import type { Change, Snapshot, TreeEntry, Trees } from '../git/trees.ts';
import { inside } from '../os/files.ts';
import { countLines, partsOf } from './patch-text.ts';

/** Of a patch with its Git LFS content. In base64, that still fits the 100 MB that GitHub takes in one file. */
export const MAX_WORK_BYTES = 50 * 2 ** 20;

/** Room for a header that names the longest path six times. */
const HEADER_BYTES = 2 ** 15;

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

type PatchState = 'applied' | 'pending';

/** Whether the tree holds the patch already, could take it, or neither. */
async function stateIn(trees: Trees, tree: string, patch: Buffer): Promise<PatchState | undefined> {
  const [ahead, behind] = await Promise.all([trees.apply(tree, patch, 'forward'), trees.apply(tree, patch, 'reverse')]);
  // Some patches apply in both directions. A patch holds blob hashes, so only the right one gives it back exactly.
  if (behind && (!ahead || patch.equals(await trees.patch(behind, tree)))) return 'applied';
  return ahead ? 'pending' : undefined;
}

/** The same for one file's part, where the file's entry in the tree is enough to tell. */
function stateByEntry(part: Buffer, { mode, blob }: Partial<TreeEntry> = {}): PatchState | undefined {
  const [header = ''] = part.toString('latin1', 0, HEADER_BYTES).split(/^(?:@@ |GIT binary patch)/m);
  const [, before, after] = /^index (\w+)\.\.(\w+)/m.exec(header) ?? [];
  if (/^rename to /m.test(header) && !(blob && after)) return blob ? 'applied' : 'pending';
  if (blob && !after) return header.includes(`\nnew mode ${mode}`) ? 'applied' : 'pending';
  const is = (hash?: string): boolean => (blob ? hash === blob : /^0+$/.test(hash ?? ''));
  return is(after) ? 'applied' : is(before) ? 'pending' : undefined;
}

/** The parts of the patch that the tree holds, and those that it lacks. */
async function divide(trees: Trees, tree: string, patch: Buffer): Promise<Record<PatchState, Buffer[]> | undefined> {
  const divided: Record<PatchState, Buffer[]> = { applied: [], pending: [] };
  const files = await trees.filesOf(patch).catch(unlessFailed);
  if (!files) return undefined;
  const entries = await trees.entries(tree, files);
  const parts = new Map<string, Buffer>();
  const states = new Map<string, PatchState | undefined>();
  for (const [at, part] of partsOf(patch).entries()) {
    const file = files[at] ?? '';
    // A file that becomes a link has two parts, which only apply together.
    const first = parts.get(file);
    parts.set(file, first ? Buffer.concat([first, part]) : part);
    states.set(file, first ? undefined : stateByEntry(part, entries.get(file)));
  }
  const whole = [...states.values()].includes(undefined) ? await stateIn(trees, tree, patch) : undefined;
  for (const [file, part] of parts) {
    const state = states.get(file) ?? whole ?? (await stateIn(trees, tree, part));
    if (!state) return undefined;
    divided[state].push(part);
  }
  return divided;
}

/** The working tree may hold all of the saved work, none, or a part. Undefined when some of it no longer applies. */
export async function locatePatch(trees: Trees, now: Snapshot, work?: SavedPatch): Promise<ChangeSet | undefined> {
  if (!work?.patch) return { baseline: now, tree: now.tree, head: work?.head };
  if (work.lfs) storeLfs(await trees.lfsStorage(), work.lfs);
  const parts = await divide(trees, now.tree, patchOf(work));
  if (!parts) return undefined;
  const apply = async (some: Buffer[], direction: 'forward' | 'reverse'): Promise<string | undefined> =>
    some.length > 0 ? trees.apply(now.tree, Buffer.concat(some), direction) : now.tree;
  const [without, tree] = await Promise.all([apply(parts.applied, 'reverse'), apply(parts.pending, 'forward')]);
  return without && tree ? { baseline: { ...now, tree: without }, tree, head: work.head } : undefined;
}

export const diffOf = (trees: Trees, { baseline, tree }: ChangeSet): Promise<Buffer> =>
  trees.patch(baseline.tree, tree);

/** A `-diff` attribute or one NUL byte must not take a file's lines past a standing approval. */
export const linesChanged = async (trees: Trees, from: string, to: string, patch: Buffer): Promise<number> =>
  countLines(patch.includes('\nGIT binary patch\n') ? await trees.patch(from, to, 'text') : patch);

/** `diff` saves making the patch again. */
export async function savePatch(trees: Trees, changes: ChangeSet, note: string, diff?: Buffer): Promise<SavedPatch> {
  const [patch, changed] = await Promise.all([diff ?? diffOf(trees, changes), changesIn(trees, changes)]);
  const oids = patch.includes('oid sha256:') ? await trees.lfsObjects(changed) : [];
  const lfs = oids.length > 0 && loadLfs(await trees.lfsStorage(), oids, MAX_WORK_BYTES - patch.length);
  return {
    digest: sha256(patch),
    files: changed.map((change) => change.path),
    lines: await linesChanged(trees, changes.baseline.tree, changes.tree, patch),
    note,
    head: changes.head ?? changes.baseline.commit,
    patch: patch.toString('base64'),
    ...(lfs && { lfs }),
  };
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
