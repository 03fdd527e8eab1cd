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
import { type ChangeSet, changesIn, patchOf, savePatch } from './saved-patch.ts';
import { leaks, mayChange } from './scope.ts';

/** More files than this outside the plan is an accident, and nobody would review the list. */
const MAX_OUT_OF_SCOPE = 100;

/** Writes changes.patch. Changes that hold a secret are undone first, and `leak` then says so. */
export async function collectPatch(
  context: RunContext,
  { trees }: Workspace,
  { gate, changes, note }: { gate: GateContext; changes: ChangeSet; note: string },
): Promise<{ work: SavedPatch; leak?: Outcome }> {
  let work = await savePatch(trees, changes, note);
  let leak: Outcome | undefined;
  const changed = await changesIn(trees, changes);
  const leaking = await leaks(context, gate, changed, work);
  if (leaking.length > 0) {
    const tree = await trees.revert(changes.tree, leaking);
    await trees.move(changes.tree, tree);
    work = await savePatch(trees, { ...changes, tree }, note);
    const files = someOf(leaking.map((change) => change.path));
    leak = failed(
      'out_of_scope',
      `The patch was refused because it held a secret. The changes to ${files} were undone.`,
    );
  }
  const deleted = changed.filter((one) => one.after.mode === ABSENT && !leaking.includes(one)).map(({ path }) => path);
  writeAtomic(context.folder.patch, patchOf(work));
  context.emit({ type: 'patch', digest: work.digest, files: work.files, deleted });
  return { work, leak };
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
