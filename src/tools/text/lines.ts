export interface Line {
  text: string;
  /** Its line end. The last line has none, and is given the one that a line added after it should use. */
  end: string;
  /** Where it starts in the whole text. */
  offset: number;
}

export const splitLines = (text: string): string[] => text.split(/\r?\n/);

/** Like `splitLines`, a text that ends in a line end has an empty last line. */
export function linesOf(whole: string): Line[] {
  const parts = whole.split(/(\r?\n)/);
  const lines: Line[] = [];
  for (let index = 0, offset = 0; index < parts.length; index += 2) {
    const text = parts[index] ?? '';
    const end = parts[index + 1] ?? parts[index - 1] ?? '\n';
    lines.push({ text, end, offset });
    offset += text.length + end.length;
  }
  return lines;
}
