import { formsOf, TOKEN_SHAPES } from './secret-forms.ts';

export interface Redactor {
  add(secret: string): void;
  text(text: string): string;
  /** A copy of a JSON value, with every string and key redacted. */
  value<T>(json: T): T;
  /** For output that comes in chunks. It holds back only what may be the start of a secret. */
  stream(): { push(chunk: string): string; end(): string };
  /** Configured secrets only: a token's shape may well be a test fixture. */
  holdsSecret(text: string): boolean;
}

const MASK = '[REDACTED]';
const MAX_HELD = 16_384;
const TOKEN = new RegExp(`\\b(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

export function createRedactor(secrets: string[]): Redactor {
  let forms: string[] = [];

  function add(secret: string): void {
    forms = [...new Set([...forms, ...formsOf(secret)])].sort((a, b) => b.length - a.length);
  }

  const text = (input: string): string =>
    forms.reduce((rest, form) => rest.replaceAll(form, MASK), input).replace(TOKEN, MASK);

  function value(json: unknown): unknown {
    if (typeof json === 'string') return text(json);
    if (Array.isArray(json)) return json.map(value);
    if (json === null || typeof json !== 'object') return json;
    return Object.fromEntries(Object.entries(json).map(([key, field]) => [text(key), value(field)]));
  }

  function stream(): ReturnType<Redactor['stream']> {
    let held = '';
    return {
      push(chunk) {
        const all = held + chunk;
        const cut = Math.max(all.lastIndexOf('\n') + 1, all.length - MAX_HELD);
        held = all.slice(cut);
        return text(all.slice(0, cut));
      },
      end: () => text(held),
    };
  }

  secrets.forEach(add);
  return {
    add,
    text,
    value: <T>(json: T) => value(json) as T,
    stream,
    holdsSecret: (input) => forms.some((form) => input.includes(form)),
  };
}
