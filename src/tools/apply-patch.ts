import * as z from 'zod';
import { messageOf } from '../core/result.ts';
import { count } from '../core/wording.ts';
import { judged, located, refuseLink } from './files/judged.ts';
import { rewrite } from './files/rewrite.ts';
import { type Content, contentToChange, save } from './files/seen.ts';
import { applyHunks } from './text/apply-hunks.ts';
import { type FilePatch, parseDiff } from './text/unified-diff.ts';
import { defineTool, type ToolContext } from './tool.ts';

/** What a file holds and what it will hold. Undefined is no file. */
interface PatchedFile {
  file: string;
  before: Content | undefined;
  after: Content | undefined;
}

const diff = z.string().transform((text, { addIssue }) => {
  try {
    return parseDiff(text);
  } catch (error) {
    addIssue(messageOf(error));
    return z.NEVER;
  }
});

const namesIn = (patches: FilePatch[]): string[] => [
  ...new Set(patches.flatMap(({ from, to }) => [from ?? [], to ?? []].flat())),
];

export const applyPatch = defineTool({
  name: 'apply_patch',
  description:
    'Apply a unified diff, all or nothing, to files that you have read. Each file has "--- a/PATH" and ' +
    '"+++ b/PATH" (/dev/null to create or delete), then "@@" hunks with a few lines of exact context.',
  input: z.object({ patch: diff }),
  modes: ['act'],
  subject: ({ patch }) => namesIn(patch).join(', '),
  effects: ({ patch }) => namesIn(patch).map((path) => ({ kind: 'write', path })),
  async run({ patch }, context) {
    commit(prepare(patch, context), context);
    const names = namesIn(patch);
    return { text: `Patched ${names.join(', ')}.`, outcome: count(names.length, 'file') };
  },
});

/** Works out every change in memory, so that a hunk that does not fit leaves all files as they were. */
function prepare(patches: FilePatch[], context: ToolContext): PatchedFile[] {
  const changes = new Map<string, PatchedFile>();
  function changeOf(path: string): PatchedFile {
    const file = located(
      judged(context.decide({ tool_id: 'apply_patch', effects: [{ kind: 'write', path }] })),
      context,
    );
    const before = contentToChange(file, path, context);
    const change = changes.get(file) ?? { file, before, after: before };
    changes.set(file, change);
    return change;
  }

  for (const { from, to, executable, hunks } of patches) {
    const source = from === undefined ? undefined : changeOf(from);
    const target = to === undefined ? undefined : changeOf(to);
    const content = source ? source.after : { bytes: Buffer.alloc(0) };
    if (!content) throw new Error(`${from} does not exist. To create it, use "--- /dev/null".`);
    if (target?.after && target !== source) throw new Error(`${to} already exists. Patch it instead.`);
    if (from !== undefined && from !== to) refuseLink(from, context);

    const name = to ?? from ?? '';
    const patched =
      hunks.length > 0 ? rewrite(name, content, context, (text) => applyHunks(name, text, hunks)) : content;
    if (source) source.after = undefined;
    if (target) target.after = executable === undefined ? patched : withMode(patched, executable);
  }
  return [...changes.values()].filter(({ before, after }) => before !== after);
}

const withMode = ({ bytes, attributes }: Content, executable: boolean): Content => ({
  bytes,
  attributes: { uid: attributes?.uid, gid: attributes?.gid, mode: executable ? 0o755 : 0o644 },
});

function commit(changes: PatchedFile[], context: ToolContext): void {
  const done: PatchedFile[] = [];
  try {
    for (const change of changes) {
      save(change.file, change.after, context);
      done.push(change);
    }
  } catch (error) {
    for (const { file, before } of done) save(file, before, context);
    throw error;
  }
}
