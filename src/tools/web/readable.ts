import { convert, type HtmlToTextOptions } from 'html-to-text';
import { stripHidden } from '../../core/plain.ts';
import { describeBinary, textOf } from '../text/extract.ts';

const HTML_OPTIONS: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    ...['img', 'svg', 'nav', 'template', '[hidden]'].map((selector) => ({ selector, format: 'skip' })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
    { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
  ],
};

/** A response's body as text for the model. */
export async function readable(body: Buffer, contentType: string): Promise<string> {
  const text = declaredText(body, contentType) ?? (await textOf(body));
  if (text === undefined) return `This is ${describeBinary(body, body.length)}.`;
  const isHtml = contentType ? /html/i.test(contentType) : /^\s*<(!doctype )?html/i.test(text);
  return isHtml ? htmlText(text) : text;
}

/** Real comments go in the conversion. One that is left is text that the page shows, so it stays. */
export const htmlText = (html: string): string =>
  convert(html, HTML_OPTIONS).split('<!--').map(stripHidden).join('<!--');

function declaredText(body: Buffer, contentType: string): string | undefined {
  const meta = /html/i.test(contentType) ? body.toString('latin1', 0, 1024) : '';
  const charset = `${contentType} ${meta}`.match(/charset=["']?([\w-]+)/i)?.[1];
  try {
    return charset && !/pdf|octet-stream|officedocument/i.test(contentType)
      ? new TextDecoder(charset).decode(body)
      : undefined;
  } catch {
    // No such charset: the bytes will have to tell.
    return undefined;
  }
}
