import fs from 'node:fs';
import path from 'node:path';
import type { SavedPatch } from '../../approval/state.ts';
import type { GateContext } from '../../gate/call.ts';
import { decide } from '../../gate/decide.ts';
import { isSecret } from '../../gate/secrets.ts';
import { type Change, isNested } from '../../git/trees.ts';
import { inside } from '../../os/files.ts';
import type { Project } from '../session/project.ts';
import type { Session } from '../session/session.ts';
import { type ChangeSet, dropping, patchOf, workOf } from './work.ts';

export const EDITORS = ['write_file', 'edit_file', 'apply_patch'];

/** Only `memory_store` can write there, and it has passed the gate. */
export function isMemory({ config: { task }, checkout }: Project, { path: file }: Change): boolean {
  const folder = task.tools.includes('memory') && task.memory.dir && inside(checkout, task.memory.dir);
  return Boolean(folder && inside(folder, file));
}

/** Whether the gate would let an act write this file, by whichever means. `situation` holds the approved plan. */
export function mayChange(project: Project, situation: GateContext, change: Change): boolean {
  if (isMemory(project, change)) return true;
  if (isNested(change)) return false;
  // A patch changes a link and not what it points to, so the path is judged as it stands.
  const literal = { ...situation, disk: { ...situation.disk, realpath: (one: string) => one } };
  const effects = [{ kind: 'write', path: path.join(situation.workspace, change.path) } as const];
  return EDITORS.some((tool_id) => decide({ tool_id, effects }, literal).decision === 'allow');
}

/** The changes that would put a secret in the patch: a configured one, or a secret file that the plan does not name. */
export async function leaks(
  session: Session,
  situation: GateContext,
  span: ChangeSet,
  work: SavedPatch,
): Promise<Change[]> {
  const { trees, redactor, workspace } = session;
  const text = patchOf(work).toString();
  const shows = redactor.holdsSecret(text);
  const mayHold = shows || text.includes('\nGIT binary patch\n');
  const changes = await trees.changes(span.baseline.tree, span.tree);
  const holding = changes.filter(({ path: file, after }) => {
    if (!mayHold) return false;
    const content = after.mode.startsWith('100') ? fs.readFileSync(path.join(workspace, file), 'utf8') : '';
    return redactor.holdsSecret(`${file}\n${content}`);
  });
  // Then it is in a line that was removed, or in a link.
  if (shows && holding.length === 0) return changes;
  const isSecretFile = (change: Change): boolean =>
    isSecret(path.join(workspace, change.path), situation) && !mayChange(session, situation, change);
  return changes.filter((change) => holding.includes(change) || isSecretFile(change));
}

/** The work of an act that could not judge its own: only what the plan covers, and nothing if that holds a secret. */
export async function safeWorkOf(
  session: Session,
  situation: GateContext,
  whole: ChangeSet,
  note: string,
): Promise<SavedPatch | undefined> {
  const span = await dropping(session, whole, (change) => !mayChange(session, situation, change));
  const work = await workOf(session, span, note);
  return (await leaks(session, situation, span, work)).length > 0 ? undefined : work;
}
