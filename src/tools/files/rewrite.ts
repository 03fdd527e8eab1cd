import { canHold, decode, encode, encodingOf } from '../text/encoding.ts';
import type { ToolContext } from '../tool.ts';
import { type Content, refuseMask } from './seen.ts';

/** Changes a file's text and keeps its encoding, byte order mark and attributes. */
export function rewrite(
  name: string,
  content: Content,
  context: ToolContext,
  change: (text: string) => string,
): Content {
  const encoding = encodingOf(content.bytes);
  if (!encoding) throw new Error(`${name} is a binary file, which cannot be edited as text.`);
  const before = decode(content.bytes, encoding);
  const after = change(before);
  refuseMask(name, before, after, context);
  if (!canHold(encoding, after)) {
    throw new Error(`${name} is in Latin-1, which lacks some of your characters. Write them as escapes.`);
  }
  return { ...content, bytes: encode(after, encoding) };
}
