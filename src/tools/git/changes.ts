import path from 'node:path';
import { readBytes, statOf } from '../files/access.ts';
import { mayRead } from '../files/judged.ts';
import { isHuge } from '../files/seen.ts';
import type { ToolContext } from '../tool.ts';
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

/** The files that the agent may not read, such as secrets and the run folder, and those that gain a secret's value. */
export async function privateAmong(names: string[], git: Writer, context: ToolContext): Promise<string[]> {
  const found: string[] = [];
  for (const name of names) {
    const file = path.join(context.workspace, name);
    const stat = statOf(file);
    const text = (): string => (stat?.isFile() && !isHuge(stat) ? readBytes(file).toString() : '');
    if (!mayRead('git_safe', file, context) || (await git.leaks(text()))) found.push(name);
  }
  return found;
}
