import type { SavedPatch } from '../../approval/state.ts';
import { sha256 } from '../../core/digest.ts';
import type { Change, Snapshot } from '../../git/trees.ts';
import type { Project } from '../session/project.ts';

/** An act's work as two trees: the repository without it, and with it. */
export interface ChangeSet {
  baseline: Snapshot;
  tree: string;
  /** Where the agent left HEAD, which its own commits may have moved. */
  head?: string;
}

export const patchOf = (work: Pick<SavedPatch, 'patch'>): Buffer => Buffer.from(work.patch, 'base64');

/** A patch's part for each file. Latin-1 keeps every byte as it is. */
const filesOf = (patch: Buffer): string[] => patch.toString('latin1').split(/^(?=diff --git )/m);

/** Whether the tree holds the patch already, could take it, or neither. */
async function stateIn({ trees }: Project, tree: string, patch: Buffer): Promise<'applied' | 'pending' | undefined> {
  const [ahead, behind] = await Promise.all([trees.apply(tree, patch, 'forward'), trees.apply(tree, patch, 'reverse')]);
  // Some patches apply in both directions. A patch holds blob hashes, so only the right one gives it back exactly.
  if (behind && (!ahead || patch.equals(await trees.patch(behind, tree)))) return 'applied';
  return ahead ? 'pending' : undefined;
}

/** The work may lie in the working tree, or not yet, or in part. Undefined when some of it no longer fits. */
export async function locateWork(project: Project, now: Snapshot, work?: SavedPatch): Promise<ChangeSet | undefined> {
  if (!work?.patch) return { baseline: now, tree: now.tree, head: work?.head };
  const whole = await stateIn(project, now.tree, patchOf(work));
  const parts = { applied: '', pending: '' };
  for (const part of filesOf(patchOf(work))) {
    const state = whole ?? (await stateIn(project, now.tree, Buffer.from(part, 'latin1')));
    if (!state) return undefined;
    parts[state] += part;
  }
  const apply = async (patch: string, direction: 'forward' | 'reverse'): Promise<string | undefined> =>
    patch ? project.trees.apply(now.tree, Buffer.from(patch, 'latin1'), direction) : now.tree;
  const [without, tree] = await Promise.all([apply(parts.applied, 'reverse'), apply(parts.pending, 'forward')]);
  return without && tree ? { baseline: { ...now, tree: without }, tree, head: work.head } : undefined;
}

export async function workOf(
  { trees }: Project,
  { baseline, tree, head = baseline.commit }: ChangeSet,
  note: string,
): Promise<SavedPatch> {
  const [patch, changes] = await Promise.all([trees.patch(baseline.tree, tree), trees.changes(baseline.tree, tree)]);
  const hunks = filesOf(patch).flatMap((file) => file.split(/^@@ .*$/m).slice(1));
  const lines = hunks.join('').match(/^[+-]/gm)?.length ?? 0;
  const files = changes.map((change) => change.path);
  return { digest: sha256(patch), files, lines, note, head, patch: patch.toString('base64') };
}

/** The span without the changes that `unwanted` picks. */
export async function dropping(
  { trees }: Project,
  span: ChangeSet,
  unwanted: (change: Change) => boolean,
): Promise<ChangeSet> {
  const changes = await trees.changes(span.baseline.tree, span.tree);
  return { ...span, tree: await trees.revert(span.tree, changes.filter(unwanted)) };
}

/** Where the work stands in this repository. `taken` means that a person has committed it. */
export async function fateOf(
  project: Project,
  now: Snapshot,
  span: ChangeSet,
  work: SavedPatch,
): Promise<'absent' | 'lying' | 'taken'> {
  if (span.baseline.tree === now.tree) return 'absent';
  if (!now.commit || now.commit === work.head) return 'lying';
  const uncommitted = await project.trees.changes(now.commit, now.tree);
  return uncommitted.some((change) => work.files.includes(change.path)) ? 'lying' : 'taken';
}
