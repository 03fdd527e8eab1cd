// UTF-8 that keeps its stray bytes: each becomes a lone surrogate, U+DC80 to U+DCFF, which no valid text holds.
import { isUtf8 } from 'node:buffer';

const LEAD_OR_STRAY = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
export const STRAY_BYTE = /([\udc80-\udcff])/gu;

export function decodeLossless(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(LEAD_OR_STRAY, (found) => {
    const sequence = Buffer.from(found, 'latin1');
    return isUtf8(sequence)
      ? sequence.toString()
      : String.fromCharCode(...Array.from(sequence, (byte) => 0xdc00 + byte));
  });
}

export const encodeLossless = (text: string): Buffer =>
  Buffer.concat(text.split(STRAY_BYTE).map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0)) : Buffer.from(part))));
