import { STRAY_BYTE } from '../../core/utf8.ts';
import { decode, encodingOf } from './encoding.ts';

/** File signatures, as Latin-1. */
const KINDS: [RegExp, string][] = [
  [/^\x89PNG/, 'a PNG image'],
  [/^\xff\xd8\xff/, 'a JPEG image'],
  [/^GIF8/, 'a GIF image'],
  [/^RIFF....WEBP/s, 'a WebP image'],
  [/^PK/, 'a zip archive'],
  [/^.\x8b/s, 'a gzip archive'],
  [/^\x7fELF/, 'an ELF executable'],
  [/^SQLite format/, 'an SQLite database'],
  [/^%PDF-/, 'a PDF'],
];

/** The text of a plain file, a PDF or a DOCX, judged by content. Undefined for any other binary. */
export async function textOf(bytes: Buffer): Promise<string | undefined> {
  const signature = bytes.toString('latin1', 0, 5);
  if (signature === '%PDF-') return (await import('./pdf.ts')).pdfText(bytes);
  if (signature.startsWith('PK\x03\x04')) return (await import('./docx.ts')).docxText(bytes);
  const encoding = encodingOf(bytes);
  return encoding && decode(bytes, encoding).replace(STRAY_BYTE, '\ufffd');
}

export function describeBinary(start: Buffer, size: number): string {
  const signature = start.toString('latin1', 0, 16);
  const kind = KINDS.find(([pattern]) => pattern.test(signature))?.[1];
  return `a binary file of ${size} bytes${kind ? ` (${kind})` : ''}, which cannot be shown as text`;
}
