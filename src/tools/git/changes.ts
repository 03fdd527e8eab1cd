import path from 'node:path';
import { readBytes, statOf } from '../files/access.ts';
import { mayRead } from '../files/judged.ts';
import { isHuge } from '../files/seen.ts';
import type { ToolContext, ToolSetup } from '../tool.ts';
import type { Writer } from './writer.ts';

export interface StatusEntry {
  /** Relative to the workspace. */
  name: string;
  /** The two letters of `git status --short`: the index's, then the working tree's. */
  state: string;
}

export async function changesIn(git: Writer, paths: string[] = []): Promise<StatusEntry[]> {
  const status = await git.ask([
    'status',
    '--porcelain',
    '-z',
    '--untracked-files=all',
    '--no-renames',
    '--',
    ...paths,
  ]);
  return status
    .split('\0')
    .slice(0, -1)
    .map((entry) => ({ state: entry.slice(0, 2), name: entry.slice(3) }));
}

/** A file that the agent may not read, such as a secret or the run folder, or one that holds a secret's value. */
export function isPrivate(name: string, tool_id: string, { redactor }: ToolSetup, context: ToolContext): boolean {
  const file = path.join(context.workspace, name);
  if (!mayRead(tool_id, file, context)) return true;
  const stat = statOf(file);
  return stat?.isFile() === true && !isHuge(stat) && redactor.holdsSecret(readBytes(file).toString());
}
