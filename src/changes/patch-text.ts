// A patch may be tens of megabytes, so these read it in place or a piece at a time.

const FILE_START = '\ndiff --git ';
const PIECE_BYTES = 2 ** 19;
/** More than any secret's length. */
const OVERLAP_BYTES = 2 ** 15;
const [PLUS, MINUS, AT] = Buffer.from('+-@');
const NEWLINE = 0x0a;

/** The patch's part for each file. */
export function partsOf(patch: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf(FILE_START, start) + 1 || patch.length;
    parts.push(patch.subarray(start, end));
    start = end;
  }
  return parts;
}

/** Lines added and removed. */
export function countLines(patch: Buffer): number {
  let count = 0;
  for (const part of partsOf(patch)) {
    let inHunks = false;
    for (let at = 0; at < part.length; at = part.indexOf(NEWLINE, at) + 1 || part.length) {
      inHunks ||= part[at] === AT;
      if (inHunks && (part[at] === PLUS || part[at] === MINUS)) count++;
    }
  }
  return count;
}

/** What `find` finds in the bytes as text, each once. */
export function findIn(bytes: Buffer, find: (text: string) => string[]): string[] {
  const found = new Set<string>();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    for (const one of find(bytes.toString('utf8', at, at + PIECE_BYTES + OVERLAP_BYTES))) found.add(one);
  }
  return [...found];
}
