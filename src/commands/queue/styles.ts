import { code, fence, prose, reveal, table } from '../../plan/markdown.ts';
import { link } from '../../report/blocks.ts';
import { columns } from '../../report/format.ts';

/** How a format sets each kind of untrusted text. The lines and cells that it is given are set already. */
export interface QueueStyle {
  heading(text: string): string;
  text(text: string): string;
  code(text: string): string;
  link(url: string): string;
  block(text: string, language: string): string;
  list(lines: string[]): string;
  table(head: string[], rows: string[][]): string;
}

const indented = (text: string): string => text.trimEnd().replace(/^/gm, '  ');
const line = (text: string): string => reveal(text).replaceAll('\n', '\\n');

export const STYLES: Record<'text' | 'markdown', QueueStyle> = {
  text: {
    heading: (text) => `== ${text}`,
    text: line,
    code: (text) => `\`${line(text)}\``,
    link: line,
    block: (text) => indented(reveal(text)),
    list: (lines) => indented(lines.join('\n')),
    table: (head, rows) => indented(columns([head, ...rows])),
  },
  markdown: {
    heading: (text) => `### ${text}`,
    text: prose,
    code,
    link,
    block: fence,
    list: (lines) => lines.map((one) => `- ${one}`).join('\n'),
    table,
  },
};
