import fs from 'node:fs';
import path from 'node:path';
import type { Work } from '../../approval/state.ts';
import type { RunEvent } from '../../events/event.ts';
import type { Situation } from '../../gate/call.ts';
import { decide } from '../../gate/decide.ts';
import { coversPath } from '../../gate/scope.ts';
import { sha256 } from '../../plan/digest.ts';
import { inside } from '../../workspace/files.ts';
import { type Change, GITLINK, type Snapshot } from '../../workspace/snapshot.ts';
import type { Project } from '../session/project.ts';
import type { Session } from '../session/session.ts';

const NOTE_LINES = 25;

export const EDITORS = ['write_file', 'edit_file', 'apply_patch'];

/** Saved work as two trees: the repository without it, and with it. */
export interface Span {
  baseline: Snapshot;
  tree: string;
}

export const patchOf = (work: Pick<Work, 'patch'>): Buffer => Buffer.from(work.patch, 'base64');

/** The work may lie in the working tree or, in a fresh clone, not yet. Undefined when it fits neither way. */
export async function locateWork({ trees }: Project, now: Snapshot, work?: Work): Promise<Span | undefined> {
  if (!work?.patch) return { baseline: now, tree: now.tree };
  const patch = patchOf(work);
  const [ahead, behind] = await Promise.all([
    trees.apply(now.tree, patch, 'forward'),
    trees.apply(now.tree, patch, 'reverse'),
  ]);
  // Some patches apply in both directions. The patch holds blob hashes, so only the right one gives it back exactly.
  const applied = behind && (!ahead || patch.equals(await trees.patch(behind, now.tree)));
  if (applied) return { baseline: { ...now, tree: behind }, tree: now.tree };
  return ahead ? { baseline: now, tree: ahead } : undefined;
}

export async function workOf({ trees }: Project, { baseline, tree }: Span, note: string): Promise<Work> {
  const [patch, changes] = await Promise.all([trees.patch(baseline.tree, tree), trees.changes(baseline.tree, tree)]);
  const hunks = patch
    .toString('latin1')
    .split(/^diff --git /m)
    .map((file) =>
      file
        .split(/^@@ .*$/m)
        .slice(1)
        .join(''),
    );
  const lines = hunks.join('').match(/^[+-]/gm)?.length ?? 0;
  return {
    digest: sha256(patch),
    files: changes.map((change) => change.path),
    lines,
    note,
    patch: patch.toString('base64'),
  };
}

/** The span without the changes that `unwanted` picks. */
export async function dropping({ trees }: Project, span: Span, unwanted: (change: Change) => boolean): Promise<Span> {
  const changes = await trees.changes(span.baseline.tree, span.tree);
  return { ...span, tree: await trees.revert(span.tree, changes.filter(unwanted)) };
}

/** What has been done, from the record rather than from the model, so that it exists however the run ended. */
export function progressNote(events: readonly RunEvent[], earlier = ''): string {
  const done = events.flatMap((event) => {
    if (event.type === 'check' && event.kind === 'verify') return `- check ${event.command}: exit ${event.exit_code}`;
    if (event.type !== 'tool_result' || event.operation === 'get') return [];
    return `- ${event.tool_id} ${event.subject.slice(0, 120)}: ${event.outcome.slice(0, 60)}`.replaceAll('\n', ' ');
  });
  return [...earlier.split('\n'), ...done].filter(Boolean).slice(-NOTE_LINES).join('\n');
}

/** Whether the gate would let an act write this file, by whichever means. `situation` holds the approved plan. */
export function mayChange(
  { config, checkout }: Project,
  situation: Situation,
  { path: file, before, after }: Change,
): boolean {
  const memory = config.task.memory.dir && inside(checkout, config.task.memory.dir);
  if (memory && config.task.tools.includes('memory') && inside(memory, file)) return true;
  // A nested repository hides what is in it.
  if (after.mode === GITLINK && before.mode !== GITLINK) return false;
  // A patch changes a link and not what it points to, so the path is judged as it stands.
  const literal = { ...situation, disk: { ...situation.disk, realpath: (one: string) => one } };
  const effects = [{ kind: 'write', path: path.join(situation.workspace, file) } as const];
  return EDITORS.some((tool_id) => decide({ tool_id, effects }, literal).decision === 'allow');
}

export const outsideGlobs =
  (globs: string[]) =>
  (change: Change): boolean =>
    !coversPath(globs, change.path);

/** The changed files of the working tree that would put a configured secret in the patch. */
export async function leaks({ trees, redactor, workspace }: Session, span: Span, work: Work): Promise<Change[]> {
  const text = patchOf(work).toString();
  if (!redactor.holdsSecret(text) && !text.includes('\nGIT binary patch\n')) return [];
  const changes = await trees.changes(span.baseline.tree, span.tree);
  const holding = changes.filter(({ path: file, after }) => {
    const content = after.mode.startsWith('100') ? fs.readFileSync(path.join(workspace, file), 'utf8') : '';
    return redactor.holdsSecret(`${file}\n${content}`);
  });
  // Otherwise it is in a line that was removed, or in a link.
  return holding.length > 0 || !redactor.holdsSecret(text) ? holding : changes;
}

/** The work of an act that could not judge its own: only what the plan covers, and nothing if that holds a secret. */
export async function safeWorkOf(
  session: Session,
  situation: Situation,
  whole: Span,
  note: string,
): Promise<Work | undefined> {
  const span = await dropping(session, whole, (change) => !mayChange(session, situation, change));
  const work = await workOf(session, span, note);
  return (await leaks(session, span, work)).length > 0 ? undefined : work;
}
