import { TOKEN_SHAPES } from './secret-forms.ts';

export type Span = [start: number, end: number];

export const TOKEN = new RegExp(`\\b(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

/** Where `base64` or `openssl` may have broken a long line. An exact class of characters would be much slower. */
const WRAP = /\n(?<=[+-z]{60}\n)/g;

function occurrences(text: string, forms: string[]): Span[] {
  const spans: Span[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      spans.push([at, at + form.length]);
    }
  }
  return spans;
}

/** Where the forms of configured secrets are, also when base64's line wrapping has split them. */
export function formSpans(text: string, forms: string[]): Span[] {
  if (forms.length === 0) return [];
  const spans = occurrences(text, forms);
  const joined = text.replace(WRAP, '');
  const wrapped = joined.length < text.length ? occurrences(joined, forms) : [];
  if (wrapped.length === 0) return spans;
  const wraps = Array.from(text.matchAll(WRAP), (wrap) => wrap.index);
  const original = (index: number): number => wraps.reduce((at, wrap) => (wrap <= at ? at + 1 : at), index);
  return [...spans, ...wrapped.map(([start, end]): Span => [original(start), original(end - 1) + 1])];
}

/** Everything to mask, in order. Secrets that overlap become one span, so that neither shows a part of itself. */
export function secretSpans(text: string, forms: string[]): Span[] {
  const tokens = Array.from(text.matchAll(TOKEN), ({ index, 0: token }): Span => [index, index + token.length]);
  const merged: Span[] = [];
  for (const span of [...formSpans(text, forms), ...tokens].sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else merged.push(span);
  }
  return merged;
}

function wordStart(text: string, end: number): number {
  const word = text.slice(text.slice(0, end).lastIndexOf(' ') + 1, end);
  const lines = word.replace(WRAP, '.');
  return end - word.length + lines.lastIndexOf('\n') + 1;
}

function partialStart(text: string, form: string): number {
  let at = text.indexOf(form.charAt(0), text.length - form.length + 1);
  while (at >= 0 && !form.startsWith(text.slice(at))) at = text.indexOf(form.charAt(0), at + 1);
  return at < 0 ? text.length : at;
}

/** Where the text stops being safe to judge without what follows: at its last word, or an unfinished secret or key. */
export function undecidedFrom(text: string, forms: string[]): number {
  const armour = text.lastIndexOf('-----BEGIN ');
  const key = armour >= 0 && !text.includes('-----END ', armour) ? armour : text.length;
  return wordStart(text, Math.min(key, ...forms.map((form) => partialStart(text, form))));
}
