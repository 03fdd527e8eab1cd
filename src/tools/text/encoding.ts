import { isUtf8 } from 'node:buffer';
import { decodeLossless, encodeLossless, STRAY_BYTE } from '../../core/utf8.ts';

export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';
  bom: boolean;
}

export const UTF8: Encoding = { name: 'utf-8', bom: false };

const BOM = '\ufeff';
const SNIFF_BYTES = 8000;

/** An encoding in which these bytes survive the round trip, or undefined for a binary. */
export function encodingOf(bytes: Buffer): Encoding | undefined {
  const start = bytes.subarray(0, SNIFF_BYTES);
  if (bytes.length % 2 === 0) {
    for (const name of ['utf-16le', 'utf-16be'] as const) {
      const text = decode(start, { name, bom: false });
      const bom = text.startsWith(BOM);
      if (!text.includes('\0') && (bom || isMostlyAscii(text))) return { name, bom };
    }
  }
  if (start.includes(0)) return undefined;
  if (!isUtf8(bytes) && !isMostlyUtf8(decodeLossless(bytes))) return { name: 'latin1', bom: false };
  return { name: 'utf-8', bom: start.toString('utf8', 0, 3) === BOM };
}

/** Latin-1 text is hardly ever valid UTF-8 by chance, so the characters that are outweigh as many stray bytes. */
const isMostlyUtf8 = (text: string): boolean =>
  2 * (text.match(STRAY_BYTE)?.length ?? 0) <= (text.match(/\P{ASCII}/gu)?.length ?? 0);

const isMostlyAscii = (text: string): boolean => text.replace(/[^\t\n\r -~]/g, '').length > text.length * 0.7;

export function decode(bytes: Buffer, { name, bom }: Encoding): string {
  const ordered = name === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes;
  const text = name === 'utf-8' ? decodeLossless(bytes) : ordered.toString(name === 'latin1' ? name : 'utf16le');
  return bom ? text.slice(1) : text;
}

export function encode(text: string, { name, bom }: Encoding): Buffer {
  const whole = bom ? BOM + text : text;
  if (name === 'utf-8') return encodeLossless(whole);
  return name === 'utf-16be' ? Buffer.from(whole, 'utf16le').swap16() : Buffer.from(whole, name);
}

export const canHold = ({ name }: Encoding, text: string): boolean =>
  name !== 'latin1' || !/[\u0100-\uffff]/.test(text);
