import type fs from 'node:fs';
import { resolve } from 'node:path';
import type { Decision } from '../../gate/call.ts';
import type { ToolContext } from '../tool.ts';
import { statOf } from './access.ts';

/** The real path that the gate allowed. Tools use it, and never resolve the model's path again. */
export function judged({ decision, reason, reads, writes }: Decision): string {
  const [file] = [...writes, ...reads];
  if (decision !== 'allow' || file === undefined) throw new Error(reason);
  return file;
}

/** Where the runner finds the file. */
export const located = (file: string, { locate }: Pick<ToolContext, 'locate'>): string => locate?.(file) ?? file;

/** For a tool that comes across files as it goes. */
export const mayRead = (tool_id: string, path: string, context: ToolContext): boolean =>
  context.decide({ tool_id, effects: [{ kind: 'read', path }] }).decision === 'allow';

/** By whichever file tool. */
export const mayWrite = (path: string, context: ToolContext): boolean =>
  ['write_file', 'edit_file'].some(
    (tool_id) => context.decide({ tool_id, effects: [{ kind: 'write', path }] }).decision === 'allow',
  );

/** The gate reads `~` as the home folder, so the tools must too. */
export const expandHome = (path: string, { home }: ToolContext): string => path.replace(/^~(?=\/|$)/, () => home);

/** The gate follows a link, so removing one by its judged path would remove its target. */
export function refuseLink(path: string, context: ToolContext): void {
  if (statOf(located(resolve(context.workspace, expandHome(path, context)), context))?.isSymbolicLink()) {
    throw new Error(`${path} is a link, and this would remove its target. Use a command.`);
  }
}

export function fileToRemove(tool_id: string, path: string, context: ToolContext): { file: string; stat: fs.Stats } {
  refuseLink(path, context);
  const file = located(judged(context.decide({ tool_id, effects: [{ kind: 'write', path }] })), context);
  const stat = statOf(file);
  if (!stat) throw new Error(`${path} does not exist. Find the file with glob_search.`);
  if (!stat.isFile()) throw new Error(`${path} is not a file. Name the files of a folder one by one.`);
  return { file, stat };
}
