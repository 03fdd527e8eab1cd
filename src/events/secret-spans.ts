import { TOKEN_SHAPES } from './secret-forms.ts';

export type TextRange = [start: number, end: number];

export const TOKEN = new RegExp(`\\b(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

const WRAP_WIDTH = 60;
/** One range that includes base64's alphabet, because the exact class is much slower. */
const WRAPPED_END = new RegExp(`[+-z]{${WRAP_WIDTH}}\n`, 'y');

/** The line breaks that `base64` or `openssl` may have put into a long word. It skips short lines. */
function wrapsIn(text: string): number[] {
  const wraps: number[] = [];
  for (let start = 0; start < text.length; ) {
    const near = text.lastIndexOf('\n', start + WRAP_WIDTH - 1);
    const end = near >= start ? near : text.indexOf('\n', start + WRAP_WIDTH);
    if (end < 0) break;
    WRAPPED_END.lastIndex = end - WRAP_WIDTH;
    if (near < start && WRAPPED_END.test(text)) wraps.push(end);
    start = end + 1;
  }
  return wraps;
}

function occurrences(text: string, forms: string[]): TextRange[] {
  const spans: TextRange[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      spans.push([at, at + form.length]);
    }
  }
  return spans;
}

/** Where the forms of configured secrets are, also when base64's line wrapping has split them. */
export function formSpans(text: string, forms: string[]): TextRange[] {
  if (forms.length === 0) return [];
  const spans = occurrences(text, forms);
  const wraps = wrapsIn(text);
  if (wraps.length === 0) return spans;
  const joined = [-1, ...wraps].map((wrap, index) => text.slice(wrap + 1, wraps[index])).join('');
  const original = (index: number): number => wraps.reduce((at, wrap) => (wrap <= at ? at + 1 : at), index);
  return [
    ...spans,
    ...occurrences(joined, forms).map(([start, end]): TextRange => [original(start), original(end - 1) + 1]),
  ];
}

/** Everything to mask, in order. Secrets that overlap become one span, so that neither shows a part of itself. */
export function secretSpans(text: string, forms: string[]): TextRange[] {
  const tokens = Array.from(text.matchAll(TOKEN), ({ index, 0: token }): TextRange => [index, index + token.length]);
  const merged: TextRange[] = [];
  for (const span of [...formSpans(text, forms), ...tokens].sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else merged.push(span);
  }
  return merged;
}

function wordStart(text: string, end: number): number {
  const word = text.slice(text.slice(0, end).lastIndexOf(' ') + 1, end);
  const wraps = wrapsIn(word);
  let lineBreak = word.lastIndexOf('\n');
  while (lineBreak === wraps.pop()) lineBreak = word.lastIndexOf('\n', lineBreak - 1);
  return end - word.length + lineBreak + 1;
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
