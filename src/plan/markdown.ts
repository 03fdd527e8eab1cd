/*
 * Untrusted text as inert Markdown: it cannot hide anything, start a block, link, load an image, or name a person or
 * an issue. A plan's comment is checked by rendering it again, so a change here voids the comments that await approval.
 */

/** What cannot be seen, and the start of a command to a CI log, since people `cat` a plan there. */
const HIDDEN =
  /(?![\n\t])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?<=#)#(?=\w*\[)|:(?=:)(?<=^\s*:)/gmu;

/** Code spans stay; words that a forge would turn into a mention, a reference or a link become code spans. */
const SPANS = /(`[^`]+`|(?<![^\s`])[^\s`]*(?:@\w|#\d|GH-\d|:\/\/|www\.)[^\s`]*)/i;

/** With every character that cannot be seen written as its number. */
export const reveal = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

function ticksFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** One line of code; a line break shows as `\n`. */
export function code(text: string): string {
  const shown = reveal(text).replaceAll('\n', '\\n');
  const ticks = ticksFor(shown, 1);
  const pad = ticks.length > 1 || shown === '' ? ' ' : '';
  return `${ticks}${pad}${shown}${pad}${ticks}`;
}

export function fence(text: string, language = 'text'): string {
  const ticks = ticksFor(text, 3);
  return `${ticks}${language}\n${reveal(text).trimEnd()}\n${ticks}`;
}

const escapeMarks = (text: string): string =>
  text
    .replace(/[\\*[\]~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/&(?=\S)/g, '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('`', '&#96;');

/** One line of running text. */
export function prose(text: string): string {
  return reveal(text)
    .replace(/\s+/g, ' ')
    .trim()
    .split(SPANS)
    .map((part, index) => (index % 2 === 0 ? escapeMarks(part) : part.startsWith('`') ? part : `\`${part}\``))
    .join('')
    .replace(/^[#>+=|:/-]/, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');
}

/** Several lines, set off as somebody's words so that they cannot pass for ours. */
export function quote(text: string): string {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return lines
    .map((line) => `> ${line.replace(/^\s*([-*] )?(.*)$/s, (_all, dot, rest) => `${dot ? '- ' : ''}${prose(rest)}`)}`)
    .join('\n>\n');
}

/** The cells are Markdown already. */
export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}
