import { type Arg, GAP } from '../arg.ts';
import { type Behaviour, merge } from '../part.ts';

/** Scans a sed or awk program, which may come in several words and hold values from the owner's environment. */
export function scanProgram(pieces: Arg[], scan: (text: string) => Behaviour): Behaviour {
  const text = pieces.map((piece) => piece.text).join('\n');
  if (!pieces.some(({ unknown }) => unknown)) return scan(text);
  const opaque = pieces.some((piece) => piece.unknown === 'any' || piece.listing || piece.text === GAP);
  if (opaque) return { changes: 'has a program that is only known once it runs' };
  return merge(scan(text.replaceAll(GAP, '')), scan(text.replaceAll(GAP, '1')));
}
