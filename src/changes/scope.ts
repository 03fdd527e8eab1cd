import path from 'node:path';
import type { GateContext } from '../gate/call.ts';
import { decide } from '../gate/decide.ts';
import { type Change, isNested } from '../git/trees.ts';
import { inside } from '../os/files.ts';
import { NO_SCOPE } from '../plan/draft.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext } from '../runtime/gate-context.ts';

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

/** Whether a plan could name the file, so that an amendment could cover it. */
export const couldChange = (context: RunContext, gate: GateContext, change: Change): boolean =>
  mayChange(
    context,
    { ...actContext(gate, { ...NO_SCOPE, paths: ['**'], trust: [] }), rehearsal: undefined },
    change,
  ) || mayChange(context, gate, change);
