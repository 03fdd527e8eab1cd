/* Frozen, like the renderer that uses it. */
import { fence, quote } from '../markdown.ts';

const FENCED = /^ *```\w*\r?\n([\s\S]*?)\r?\n *``` *$/m;

/** Like `quote`, but fenced code keeps its lines and its indentation. */
export function quoteWithCode(text: string): string {
  return text
    .split(FENCED)
    .map((part, index) => (index % 2 === 0 ? quote(part) : fence(part).replace(/^/gm, '> ')))
    .filter(Boolean)
    .join('\n>\n');
}
