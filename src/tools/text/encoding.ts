import { isUtf8 } from 'node:buffer';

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
  if (!isUtf8(bytes)) return { name: 'latin1', bom: false };
  return { name: 'utf-8', bom: start.toString('utf8', 0, 3) === BOM };
}

const isMostlyAscii = (text: string): boolean => text.replace(/[^\t\n\r -~]/g, '').length > text.length * 0.7;

export function decode(bytes: Buffer, { name, bom }: Encoding): string {
  const text = name === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf16le') : bytes.toString(name);
  return bom ? text.slice(1) : text;
}

export function encode(text: string, { name, bom }: Encoding): Buffer {
  const whole = bom ? BOM + text : text;
  return name === 'utf-16be' ? Buffer.from(whole, 'utf16le').swap16() : Buffer.from(whole, name);
}

export const canHold = ({ name }: Encoding, text: string): boolean =>
  name !== 'latin1' || !/[\u0100-\uffff]/.test(text);
