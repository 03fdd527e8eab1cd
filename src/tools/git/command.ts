import { shellWord } from '../../core/shell-word.ts';
import { SAFE_GIT_ARGS } from '../../git/git.ts';
import type { Shell } from '../../sandbox/shell.ts';
import { commandResult } from '../command-result.ts';
import type { ToolContext, ToolResult } from '../tool.ts';

export const commandLine = (args: string[]): string => ['git', ...args].map(shellWord).join(' ');

/** A read or a probe needs no more rights than any other command, so it runs as they do. */
export async function asCommand(args: string[], run: Shell['run'], { signal, mode }: ToolContext): Promise<ToolResult> {
  return commandResult(await run(commandLine([...SAFE_GIT_ARGS, ...args]), { signal }), mode);
}
