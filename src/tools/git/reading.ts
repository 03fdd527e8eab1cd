import { SAFE_GIT_ARGS } from '../../workspace/git.ts';
import { commandResult } from '../command-result.ts';
import type { ToolContext, ToolResult } from '../tool.ts';

const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export const commandLine = (args: string[]): string => ['git', ...args].map(quote).join(' ');

/** A git command that only reads needs no more rights than any other command, so it runs as they do. */
export async function readWithGit(args: string[], { shell, signal, mode }: ToolContext): Promise<ToolResult> {
  return commandResult(await shell.run(commandLine([...SAFE_GIT_ARGS, ...args]), { signal }), mode);
}
