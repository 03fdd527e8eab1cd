import { strFromU8, unzipSync } from 'fflate';

const BODY = 'word/document.xml';
const MAX_XML_BYTES = 64 * 2 ** 20;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The body of a Word document, a paragraph or a table row to a line. Undefined for any other zip. */
export function docxText(bytes: Buffer): string | undefined {
  const body = unzipBody(bytes);
  if (!body) return undefined;
  const text = strFromU8(body)
    .replace(/<w:p(?: [^<>]*)?\/>/g, '</w:p>')
    .replace(/<\/w:p>\s*<\/w:tc>\s*(?=<\/w:tr>)/g, '')
    .replace(/<\/w:p>\s*<\/w:tc>/g, '<w:tab/>')
    .matchAll(/<w:t(?: [^<>]*)?>([^<]*)|(<w:tab\/>)|<\/w:(?:p|tr)>|<w:(?:br|cr)\b/g);
  return Array.from(text, ([, words, tab]) => (words === undefined ? (tab ? '\t' : '\n') : unescapeXml(words))).join(
    '',
  );
}

function unzipBody(bytes: Buffer): Uint8Array | undefined {
  try {
    return unzipSync(bytes, { filter: ({ name, originalSize }) => name === BODY && originalSize <= MAX_XML_BYTES })[
      BODY
    ];
  } catch {
    return undefined;
  }
}

const unescapeXml = (text: string): string =>
  text.replace(/&(?:(\w+)|#(x[\da-f]{1,5}|\d{1,6}));/gi, (entity, name?: string, code?: string) =>
    name ? (ENTITIES[name] ?? entity) : String.fromCodePoint(Number(`0${code}`)),
  );
