import { createHash } from 'node:crypto';

/** The shortest limit among the model APIs. */
const MAX_NAME = 64;

const plain = (name: string): string => name.replace(/[^\w-]/g, '_');

/**
 * `mcp__<server>__<tool>`, as the model APIs allow it. A plan names tools by this, so it must not depend on the
 * order of the list: one that is too long, or that mapping made ambiguous, ends in a digest of the real name.
 */
export function toolId(server: string, tool: string, siblings: string[]): string {
  const id = `mcp__${server}__${plain(tool)}`;
  const ambiguous = plain(tool) !== tool && siblings.some((other) => other !== tool && plain(other) === plain(tool));
  if (id.length <= MAX_NAME && !ambiguous) return id;
  const digest = createHash('sha256').update(`${server} ${tool}`).digest('hex').slice(0, 8);
  return `${id.slice(0, MAX_NAME - digest.length - 1)}_${digest}`;
}
