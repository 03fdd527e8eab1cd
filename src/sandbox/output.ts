import fs from 'node:fs';
import { withoutEscapes } from '../core/plain.ts';
import type { Redactor } from '../events/redact.ts';

const MAX_CHARACTERS = 30_000;
const HEAD = MAX_CHARACTERS * 0.2;
const TAIL = MAX_CHARACTERS - HEAD;
const MAX_SPILL_CHARACTERS = 8_000_000;

export interface Output {
  push(text: string): void;
  /** What came since the last call. */
  read(): string;
  end(): { output: string; spill?: string };
}

/** Collects a command's output in bounded memory. It is redacted first, so that no cut can halve a secret. */
export function collectOutput(redactor: Redactor, spill: string): Output {
  const redacting = redactor.stream();
  const whole = new Excerpt();
  let unread = new Excerpt();
  let unfinished = '';

  const keep = (text: string): void => {
    if (whole.length + text.length > MAX_CHARACTERS && whole.length < MAX_SPILL_CHARACTERS) {
      store(spill, whole.isCut ? text : whole.text() + text);
    }
    whole.add(text);
    unread.add(text);
  };

  return {
    push(text) {
      // Colour codes could split a secret, as `grep --color` does. One that the chunk cuts short waits for the next.
      const joined = unfinished + text;
      // biome-ignore lint/suspicious/noControlCharactersInRegex: ESC starts a colour code
      unfinished = /\x1b(\[[0-?]{0,64})?$/.exec(joined.slice(-70))?.[0] ?? '';
      keep(redacting.push(withoutEscapes(joined.slice(0, joined.length - unfinished.length))));
    },
    read() {
      const text = unread.text();
      unread = new Excerpt();
      return text;
    },
    end() {
      keep(redacting.end());
      if (whole.length > MAX_SPILL_CHARACTERS) store(spill, '\n[... this file holds only the start of the output]\n');
      return { output: whole.text(), ...(whole.isCut && fs.existsSync(spill) && { spill }) };
    },
  };
}

function store(file: string, text: string): void {
  try {
    fs.appendFileSync(file, text);
  } catch {
    // A full disk costs the spill file, not the run.
  }
}

/** The start and the end of a text of any length. */
class Excerpt {
  length = 0;
  #head = '';
  #tail = '';

  get isCut(): boolean {
    return this.length > MAX_CHARACTERS;
  }

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.length += text.length;
    this.#head += text.slice(0, room);
    const rest = text.slice(room);
    this.#tail = (rest.length >= TAIL ? rest : this.#tail + rest).slice(-TAIL);
  }

  text(): string {
    if (!this.isCut) return this.#head + this.#tail;
    // Model APIs refuse half of a surrogate pair.
    const head = this.#head.replace(/[\ud800-\udbff]$/, '');
    const tail = this.#tail.replace(/^[\udc00-\udfff]/, '');
    return `${head}\n[... ${this.length - head.length - tail.length} characters cut ...]\n${tail}`;
  }
}
