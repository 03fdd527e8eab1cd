import type { SavedPatch } from '../approval/state.ts';
import { failed, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { GateContext } from '../gate/call.ts';
import { checkScope } from '../gate/scope.ts';
import { ABSENT, isNested, type Trees } from '../git/trees.ts';
import { writeAtomic } from '../os/files.ts';
import { literalGlob, NO_SCOPE } from '../plan/draft.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { leaks } from './leaks.ts';
import { type ChangeSet, changesIn, diffOf, dropChanges, MAX_WORK_BYTES, savePatch } from './saved-patch.ts';
import { couldChange, mayChange } from './scope.ts';
import { withinLimit } from './size.ts';

/** More files than this outside the plan is an accident, and nobody would review the list. */
const MAX_OUT_OF_SCOPE = 100;

interface WorkSoFar {
  gate: GateContext;
  changes: ChangeSet;
  note: string;
}

const tooLarge = (files: string[]): Outcome =>
  failed(
    'limit',
    `A patch can hold ${MAX_WORK_BYTES / 2 ** 20} MiB, so it lacks ${someOf(files)}. Add such files to .gitignore, or to Git LFS, and plan again.`,
  );

/**
 * Writes changes.patch. Files that are too large for it are left out, and changes that hold a secret are undone.
 * `refusal` then says so.
 */
export async function collectPatch(
  context: RunContext,
  { trees }: Workspace,
  { gate, changes: all, note }: WorkSoFar,
): Promise<{ work: SavedPatch; refusal?: Outcome }> {
  let { changes, oversized } = await withinLimit(trees, all);
  let refusal = oversized.length > 0 ? tooLarge(oversized) : undefined;
  let patch = await diffOf(trees, changes);
  const leaking = await leaks(context, trees, { gate, changes, patch });
  if (leaking.length > 0) {
    const tree = await trees.revert(changes.tree, leaking);
    await trees.move(changes.tree, tree);
    changes = { ...changes, tree };
    patch = await diffOf(trees, changes);
    const undone = `The changes to ${someOf(leaking.map((change) => change.path))} were undone.`;
    refusal = failed('out_of_scope', `The patch was refused because it held a secret. ${undone}`);
  }
  writeAtomic(context.folder.patch, patch);
  const work = await savePatch(trees, changes, note, patch);
  const deleted = (await changesIn(trees, changes))
    .filter(({ after }) => after.mode === ABSENT)
    .map(({ path }) => path);
  context.emit({ type: 'patch', digest: work.digest, files: work.files, deleted });
  return { work, refusal };
}

/** What to save of work that has not ended: only what a plan could cover, and nothing if that holds a secret. */
export async function checkpointPatch(
  context: RunContext,
  trees: Trees,
  { gate, changes: all, note }: WorkSoFar,
): Promise<SavedPatch | undefined> {
  const allowed = await dropChanges(trees, all, (change) => !couldChange(context, gate, change));
  const { changes } = await withinLimit(trees, allowed);
  const patch = await diffOf(trees, changes);
  const leaking = await leaks(context, trees, { gate, changes, patch });
  return leaking.length > 0 ? undefined : savePatch(trees, changes, note, patch);
}

/** The changed files that the plan does not cover. An outcome if no amendment could cover them either. */
export async function outOfScopeChanges(
  context: RunContext,
  trees: Trees,
  { gate, changes }: { gate: GateContext; changes: ChangeSet },
): Promise<string[] | Outcome> {
  const outside = (await changesIn(trees, changes)).filter((change) => !mayChange(context, gate, change));
  const files = outside.map((change) => change.path);
  const problems =
    files.length > MAX_OUT_OF_SCOPE
      ? ['There are too many to review.']
      : checkScope({ ...NO_SCOPE, paths: files.map(literalGlob) }, gate);
  if (outside.some(isNested)) problems.push('A submodule or a nested repository cannot go into a patch.');
  if (problems.length === 0) return files;
  const why = problems.slice(0, 3).join(' ');
  return failed('out_of_scope', `Files outside the plan were changed: ${someOf(files)}. ${why}`);
}
