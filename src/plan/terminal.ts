const ENTITIES: Record<string, string> = { '&lt;': '<', '&amp;': '&', '&#96;': '`' };

/** Fenced blocks, quoted or not, and code spans, whose text stands as it was written. */
const CODE = /^((?:> )?`{3,})\w*\n[\s\S]*?\n\1$|(`+)[^`\n].*?\2/gm;

const unescaped = (text: string): string =>
  text
    .replace(/<details(?: open)?><summary>(.*?)<\/summary>/g, '$1:')
    .replace(/\n\n<\/details>/g, '')
    .replace(/\\([!-/:-@[-`{-~])|&(?:lt|amp|#96);/g, (all, mark?: string) => mark ?? ENTITIES[all] ?? all);

/** A plan's Markdown for a terminal, where nothing renders its escapes. */
export function forTerminal(markdown: string): string {
  let text = '';
  let from = 0;
  for (const { 0: code, index } of markdown.matchAll(CODE)) {
    text += unescaped(markdown.slice(from, index)) + code;
    from = index + code.length;
  }
  return text + unescaped(markdown.slice(from));
}
