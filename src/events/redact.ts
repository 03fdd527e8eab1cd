import { formsOf } from './secret-forms.ts';
import { formSpans, secretSpans, type TextRange, TOKEN, undecidedFrom } from './secret-spans.ts';

export interface RedactingStream {
  push(chunk: string): string;
  end(): string;
}

export interface Redactor {
  add(secret: string): void;
  text(text: string): string;
  /** A copy of a JSON value, with every string and key redacted. */
  value<T>(json: T): T;
  /** For output that comes in chunks. It holds back only what may be the start of a secret. */
  stream(): RedactingStream;
  /** The configured secrets, as the text spells them. A token's shape may well be a test fixture. */
  secretsIn(text: string): string[];
}

export const MASK = '[REDACTED]';

/** No token shape is longer. */
const LONGEST_TOKEN = 8192;

function mask(text: string, spans: TextRange[]): string {
  if (spans.length === 0) return text;
  const kept = spans.map(([, end], index) => text.slice(end, spans[index + 1]?.[0]));
  // A token that was glued to a secret only now starts a word.
  return [text.slice(0, spans[0]?.[0]), ...kept].join(MASK).replace(TOKEN, MASK);
}

export function createRedactor(secrets: string[]): Redactor {
  let forms: string[] = [];

  function add(secret: string): void {
    forms = [...new Set([...forms, ...formsOf(secret)])].filter((form) => !MASK.includes(form));
  }

  const text = (input: string): string => mask(input, secretSpans(input, forms));

  function value(json: unknown): unknown {
    if (typeof json === 'string') return text(json);
    if (Array.isArray(json)) return json.map(value);
    if (json === null || typeof json !== 'object') return json;
    return Object.fromEntries(Object.entries(json).map(([key, field]) => [text(key), value(field)]));
  }

  function stream(): RedactingStream {
    let held = '';
    return {
      push(chunk) {
        const all = held + chunk;
        const reach = Math.max(LONGEST_TOKEN, ...forms.map((form) => 2 * form.length));
        const settled = Math.max(0, all.length - reach);
        let cut = settled + undecidedFrom(all.slice(settled), forms);
        const spans = secretSpans(all, forms);
        const split = spans.find(([start, end]) => start < cut && cut < end);
        // Secrets that overlap without end must not be held without end.
        if (split) cut = cut - split[0] > reach ? split[1] : split[0];
        held = all.slice(cut);
        const complete = spans.filter(([, end]) => end <= cut);
        return mask(all.slice(0, cut), complete);
      },
      end() {
        const rest = text(held);
        held = '';
        return rest;
      },
    };
  }

  secrets.forEach(add);
  return {
    add,
    text,
    value: <T>(json: T) => value(json) as T,
    stream,
    secretsIn: (input) => formSpans(input, forms).map(([start, end]) => input.slice(start, end)),
  };
}
