/* A model's Markdown, written again from its syntax tree: it keeps its structure, and can name, link and load nothing. */
import { Lexer, type MarkedToken, type Token } from 'marked';
import { code, fence, prose, table } from '../plan/markdown.ts';

const EMPHASIS = { strong: '**', em: '*', del: '~~' };

/** `prose`, with the spaces at either end. */
const words = (text: string): string => text.replace(/\s+/g, ' ').replace(/\S(?:.*\S)?/, prose);

/** Neighbours are escaped as one, since `\@` and `name` are harmless only apart. */
function inline(tokens: Token[] = []): string {
  const parts: string[] = [];
  let text = '';
  const add = (markdown: string): void => {
    parts.push(words(text), markdown);
    text = '';
  };
  for (const token of tokens as MarkedToken[]) {
    if (token.type === 'codespan') add(code(token.text));
    else if (token.type === 'link' || token.type === 'image') {
      text += token.text === token.href ? '' : `${token.text} `;
      add(code(token.href));
    } else if (token.type === 'strong' || token.type === 'em' || token.type === 'del') {
      add(`${EMPHASIS[token.type]}${inline(token.tokens)}${EMPHASIS[token.type]}`);
    } else text += token.type === 'escape' ? token.text : token.type === 'br' ? ' ' : token.raw;
  }
  add('');
  // Two code spans that touch would run into each other.
  return parts.reduce((all, part) => all + (all.endsWith('`') && part.startsWith('`') ? ' ' : '') + part).trim();
}

const indented = (text: string, first: string, rest = ' '.repeat(first.length)): string =>
  first + text.replaceAll('\n', `\n${rest}`);

function block(token: MarkedToken): string {
  switch (token.type) {
    case 'heading':
      return `#### ${inline(token.tokens)}`;
    case 'code':
      return fence(
        token.text,
        /^[\w+#-]+$/.test(token.lang ?? '') && token.lang !== 'suggestion' ? token.lang : 'text',
      );
    case 'blockquote':
      return indented(blocks(token.tokens), '> ', '> ');
    case 'list': {
      const mark = (at: number): string => (token.ordered ? `${Number(token.start) + at}. ` : '- ');
      return token.items.map((item, at) => indented(blocks(item.tokens), mark(at))).join('\n');
    }
    case 'table': {
      const cells = (row: { tokens: Token[] }[]): string[] => row.map((cell) => inline(cell.tokens));
      return table(cells(token.header), token.rows.map(cells));
    }
    case 'paragraph':
    case 'text':
      return token.tokens ? inline(token.tokens) : prose(token.raw);
    default:
      return prose(token.raw);
  }
}

const blocks = (tokens: Token[]): string => (tokens as MarkedToken[]).map(block).filter(Boolean).join('\n\n');

/** An id after "approve" goes too, since only a plan's own comment may offer one. */
export const inertMarkdown = (text: string): string =>
  blocks(Lexer.lex(text)).replace(/(approve\W+)[0-9a-f]{8,}/gi, '$1ID');
