import fs from 'node:fs';
import { NEWLINE } from './record.ts';

export interface Tail {
  /** The last whole line, without its line break. */
  line?: Buffer;
  /** What follows it: nothing, unless the writer was killed. */
  rest: Buffer;
}

/** Reads no more of the file than it must, so that opening a long trail costs as little as a short one. */
export function readTail(file: string, size: number): Tail {
  const fd = fs.openSync(file, 'r');
  try {
    for (let window = 4096; ; window *= 4) {
      const bytes = Buffer.alloc(Math.min(window, size));
      fs.readSync(fd, bytes, 0, bytes.length, size - bytes.length);
      const end = bytes.lastIndexOf(NEWLINE);
      const start = end > 0 ? bytes.lastIndexOf(NEWLINE, end - 1) + 1 : 0;
      if (start > 0 || bytes.length === size) {
        return { line: end < 0 ? undefined : bytes.subarray(start, end), rest: bytes.subarray(end + 1) };
      }
    }
  } finally {
    fs.closeSync(fd);
  }
}
