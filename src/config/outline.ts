/** The way to a value, such as `['rules', 0, 'decision']`. */
export type Key = readonly PropertyKey[];

/** Where a key or a list item starts in the text, and the same for all that it holds. */
export interface Outline {
  offset: number;
  children: Map<PropertyKey, Outline>;
}

/** What the parser of each format gives. The outline is built only if a position is asked for. */
export interface ParsedFile {
  value: unknown;
  outline(): Outline;
}

/** A parsed file that can say where each of its values is. */
export interface Document {
  file: string;
  /** What messages call it. */
  name: string;
  text: string;
  value: unknown;
  /** Where the file sets `key`, or else the nearest thing around it. */
  locate(key: Key): { line: number; column: number };
}

export interface Problem {
  key: Key;
  message: string;
  /** A word that was not understood, and those that would have been. */
  unknown?: { word: string; known: readonly string[] };
}

export const MAX_DEPTH = 32;
export const TOO_DEEP = `This is nested deeper than the limit of ${MAX_DEPTH} levels. Flatten it.`;

/** Text that does not parse. */
export class Malformed extends Error {
  readonly faults: { offset: number; message: string }[];

  constructor(...faults: Malformed['faults']) {
    super(faults[0]?.message);
    this.faults = faults;
  }
}

export const outlineAt = (offset: number): Outline => ({ offset, children: new Map() });

/** The node at `key`. Any that is missing on the way is added, at `offset`. */
export function mark(root: Outline, key: Key, offset: number): Outline {
  return key.reduce((node, step) => {
    const child = node.children.get(step) ?? outlineAt(offset);
    node.children.set(step, child);
    return child;
  }, root);
}

export const repeated = (key: string): string => `The key ${JSON.stringify(key)} appears twice. Keep one.`;

/** The offset of `key`, or, where the text does not set it, of the nearest thing around it. */
export function find(outline: Outline, key: Key): number {
  let node = outline;
  for (const step of key) {
    const child = node.children.get(step);
    if (child) node = child;
    // A single value stands for a list of one, so index 0 may have no node of its own.
    else if (step !== 0) break;
  }
  return node.offset;
}

/** What a parsed file holds at `key`, before any schema has seen it. */
export const valueAt = (root: unknown, key: Key): unknown =>
  key.reduce((value, step) => (step === 0 && !Array.isArray(value) ? value : Object(value)[step]), root);

export function positionOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
