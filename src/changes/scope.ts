import fs from 'node:fs';
import path from 'node:path';
import type { SavedPatch } from '../approval/state.ts';
import type { GateContext } from '../gate/call.ts';
import { decide } from '../gate/decide.ts';
import { isSecret } from '../gate/secrets.ts';
import { type Change, isNested, type Trees } from '../git/trees.ts';
import { inside } from '../os/files.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext } from '../runtime/gate-context.ts';
import { type ChangeSet, changesIn, dropChanges, patchOf, savePatch } from './saved-patch.ts';

export const EDITORS = ['write_file', 'edit_file', 'apply_patch', 'move_file', 'delete_file'];

/** Only `memory_store` can write there, and it has passed the gate. */
export function isMemory({ config: { task }, checkout }: RunContext, { path: file }: Change): boolean {
  const folder = task.tools.includes('memory') && task.memory.dir && inside(checkout, task.memory.dir);
  return Boolean(folder && inside(folder, file));
}

/** Whether the gate would let the agent write this file, by whichever means. */
export function mayChange(context: RunContext, gate: GateContext, change: Change): boolean {
  if (isMemory(context, change)) return true;
  if (isNested(change)) return false;
  // A patch changes a link and not what it points to, so the path is judged as it stands.
  const literal = { ...gate, disk: { ...gate.disk, realpath: (one: string) => one } };
  const effects = [{ kind: 'write', path: path.join(gate.workspace, change.path) } as const];
  return EDITORS.some((tool_id) => decide({ tool_id, effects }, literal).decision === 'allow');
}

/** The changes that would put a secret in the patch: a configured one, or a secret file that the plan does not name. */
export async function leaks(
  context: RunContext,
  gate: GateContext,
  changes: Change[],
  work: SavedPatch,
): Promise<Change[]> {
  const { holdsSecret } = context.redactor;
  const text = patchOf(work).toString();
  const shows = holdsSecret(text);
  const mayHold = shows || text.includes('\nGIT binary patch\n');
  const holding = changes.filter(({ path: file, after }) => {
    if (!mayHold) return false;
    const content = after.mode.startsWith('100') ? fs.readFileSync(path.join(gate.workspace, file), 'utf8') : '';
    return holdsSecret(`${file}\n${content}`);
  });
  // Then it is in a line that was removed, or in a link.
  if (shows && holding.length === 0) return changes;
  const isSecretFile = (change: Change): boolean =>
    isSecret(path.join(gate.workspace, change.path), gate) && !mayChange(context, gate, change);
  return changes.filter((change) => holding.includes(change) || isSecretFile(change));
}

/** Whether a plan could name the file, so that an amendment could cover it. */
export const couldChange = (context: RunContext, gate: GateContext, change: Change): boolean =>
  mayChange(
    context,
    { ...actContext(gate, { ...NO_SCOPE, paths: ['**'], trust: [] }), rehearsal: undefined },
    change,
  ) || mayChange(context, gate, change);

/** What to save of work that has not ended: only what a plan could cover, and nothing if that holds a secret. */
export async function checkpointPatch(
  context: RunContext,
  trees: Trees,
  { gate, changes, note }: { gate: GateContext; changes: ChangeSet; note: string },
): Promise<SavedPatch | undefined> {
  const allowed = await dropChanges(trees, changes, (change) => !couldChange(context, gate, change));
  const work = await savePatch(trees, allowed, note);
  return (await leaks(context, gate, await changesIn(trees, allowed), work)).length > 0 ? undefined : work;
}
