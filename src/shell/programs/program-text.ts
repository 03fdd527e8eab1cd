import { type Arg, GAP } from '../arg.ts';
import type { Behaviour } from '../part.ts';

/** Scans a sed or awk program, which may come in several words. An unknown value may only be a line number. */
export function scanProgram(pieces: Arg[], scan: (text: string) => Behaviour): Behaviour {
  const text = pieces.map((piece) => piece.text).join('\n');
  if (!text.includes(GAP)) return scan(text);
  const lineNumbers = pieces.every(({ unknown }) => unknown !== 'any') && /^[\d\0,$]+[dpq]$/.test(text);
  return lineNumbers ? {} : { changes: 'has a program that is only known once it runs' };
}
