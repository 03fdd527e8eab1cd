import { randomUUID } from 'node:crypto';
import fs from 'node:fs';

const SLICE = 2 ** 16;

/** Writes what `JSON.stringify` would give. That copies a long string three times, so those go out in slices. */
export function writeLargeJson(file: string, value: unknown): void {
  const marker = randomUUID();
  const long: string[] = [];
  const outline = JSON.stringify(value, (_key, field) => {
    if (typeof field !== 'string' || field.length <= SLICE) return field;
    long.push(field);
    return marker;
  });
  const fd = fs.openSync(file, 'w');
  try {
    for (const [index, piece] of outline.split(marker).entries()) {
      fs.writeFileSync(fd, piece);
      const text = long[index] ?? '';
      for (let at = 0; at < text.length; at += SLICE) {
        fs.writeFileSync(fd, JSON.stringify(text.slice(at, at + SLICE)).slice(1, -1));
      }
    }
  } finally {
    fs.closeSync(fd);
  }
}
