import path from 'node:path';
import { messageOf } from '../../core/result.ts';
import { fileOfEntry, planGlob } from '../../gate/globs.ts';
import { inside } from '../../os/files.ts';
import { isSparse, submodulePaths } from '../../os/repository.ts';
import { statOf } from '../files/access.ts';
import { located } from '../files/judged.ts';
import type { ToolSetup } from '../tool.ts';
import { gitRecords, type Searcher } from './records.ts';

/** Refuses a write that the patch would lose, or that would replace a file which git has and the tree lacks. */
export async function refuseUnpatchable(
  files: string[],
  { env }: Pick<ToolSetup, 'env'>,
  context: Omit<Searcher, 'env'>,
): Promise<void> {
  const { workspace } = context;
  const names = files.flatMap((file) => inside(workspace, file) ?? []);
  const submodules = submodulePaths(workspace).filter((folder) => names.some((name) => inside(folder, name)));
  const isMissing = (name: string): boolean => !statOf(located(path.join(workspace, name), context));
  const suspects = [...submodules, ...(isSparse(workspace) ? names.filter(isMissing) : [])];
  if (suspects.length === 0) return;

  const args = ['ls-files', '-z', '-t', '--stage', '--', ...suspects.map((name) => `:(literal)${name}`)];
  for await (const [entry = '', name = ''] of gitRecords(args, ['\t', '\0'], workspace, { ...context, env })) {
    if (!suspects.includes(name)) continue;
    if (entry.includes(' 160000 ')) {
      throw new Error(`${name} is a submodule, and a change inside it cannot go into the patch. Leave it as it is.`);
    }
    if (entry.startsWith('S')) {
      throw new Error(
        `${name} exists in git, outside this sparse checkout. It cannot be changed until it is checked out.`,
      );
    }
  }
}

/** The same for a plan's `paths`, as problems. */
export function unpatchablePaths(
  paths: string[],
  setup: Pick<ToolSetup, 'env'>,
  context: Omit<Searcher, 'env'>,
): Promise<string[]> {
  const files = paths.map((entry) => `${context.workspace}/${fileOfEntry(entry) ?? planGlob(entry)}`);
  return refuseUnpatchable(files, setup, context).then(
    () => [],
    (error) => [`paths: ${messageOf(error)}`],
  );
}
