// Neither JSON.parse nor the TOML parser keeps positions, so this finds them in text that one of them has accepted.
// It never decides what a value is.
import { MAX_DEPTH, Malformed, type Outline, outlineAt, repeated, TOO_DEEP } from './outline.ts';

const TOKEN = /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|#.*|[\w+-]+|[^ \t]/g;

class Scanner {
  readonly #tokens: RegExpExecArray[];
  #next = 0;

  constructor(text: string) {
    this.#tokens = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith('#'));
  }

  get #token(): string {
    return this.#tokens[this.#next]?.[0] ?? '';
  }

  get #offset(): number {
    return this.#tokens[this.#next]?.index ?? 0;
  }

  /** Moves past separators, and says whether anything is left before `end`. */
  more(end = ''): boolean {
    while (this.#token === '\n' || this.#token === ',') this.#next++;
    return !this.take(end) && this.#token !== '';
  }

  take(token: string): boolean {
    if (this.#token !== token) return false;
    this.#next++;
    return true;
  }

  /** A key, dotted or not. A step through an array of tables goes to its latest item. */
  key(parent: Outline, unique = false): Outline {
    const token = this.#token;
    const name = /^["']/.test(token) ? unquote(token) : token;
    const known = parent.children.get(name);
    const node = known ?? outlineAt(this.#offset);
    const offset = this.#offset;
    parent.children.set(name, node);
    this.#next++;
    if (this.take('.')) return this.key(node.children.get(node.children.size - 1) ?? node);
    if (known && unique) throw new Malformed({ offset, message: repeated(name) });
    return node;
  }

  item(list: Outline): Outline {
    const node = outlineAt(this.#offset);
    list.children.set(list.children.size, node);
    return node;
  }

  pair(parent: Outline, depth: number): void {
    const node = this.key(parent, true);
    this.more();
    this.#next++;
    this.value(node, depth + 1);
  }

  value(node: Outline, depth: number): void {
    this.more();
    if (depth > MAX_DEPTH) throw new Malformed({ offset: this.#offset, message: TOO_DEEP });
    if (this.take('{')) while (this.more('}')) this.pair(node, depth);
    else if (this.take('[')) while (this.more(']')) this.value(this.item(node), depth + 1);
    else while (!['', '\n', ',', ']', '}'].includes(this.#token)) this.#next++;
  }
}

function unquote(token: string): string {
  try {
    return JSON.parse(token);
  } catch {
    return token.slice(1, -1);
  }
}

/** Throws for a repeated key, of which JSON.parse silently keeps the last. */
export function scanJson(text: string): Outline {
  const root = outlineAt(0);
  new Scanner(text).value(root, 0);
  return root;
}

export function scanToml(text: string): Outline {
  const scanner = new Scanner(text);
  const root = outlineAt(0);
  let table = root;
  while (scanner.more()) {
    if (scanner.take('[')) {
      table = scanner.take('[') ? scanner.item(scanner.key(root)) : scanner.key(root);
      while (scanner.take(']'));
    } else scanner.pair(table, 0);
  }
  return root;
}
