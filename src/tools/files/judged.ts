import type { Decision } from '../../gate/call.ts';
import type { ToolContext } from '../tool.ts';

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

/** The gate reads `~` as the home folder, so the tools must too. */
export const expandHome = (path: string, { home }: ToolContext): string => path.replace(/^~(?=\/|$)/, () => home);
