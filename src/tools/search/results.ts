import { inside } from '../../os/files.ts';
import type { ToolContext } from '../tool.ts';

export const MAX_MATCHES = 100;

/** A path as the model should write it. */
export const shownPath = (file: string, { workspace }: ToolContext): string => inside(workspace, file) ?? file;

/** The first `limit` items as lines, ending with `advice` if there were more. It reads no further than that. */
export async function listing(
  items: AsyncIterable<string> | Iterable<string>,
  limit: number,
  advice: string,
): Promise<{ text: string; shown: number }> {
  const lines: string[] = [];
  for await (const item of items) {
    if (lines.length === limit)
      return { text: `${lines.join('\n')}\n[Only the first ${limit}. ${advice}]`, shown: limit };
    lines.push(item);
  }
  return { text: lines.join('\n'), shown: lines.length };
}
