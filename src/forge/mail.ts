/* A reply by mail carries the earlier message. Its wording depends on the language, so these go by its shape. */

/** Where a signature begins, or one of the English forms that need no more proof. */
const FOOTER =
  /^(?:(?:--|—)[ \t]*$|-+ ?Original Message|_{10,}|From: .*\n(?:Sent|Date|To): |On .{5,200}(?:\n.{0,200})?wrote:[ \t]*$|Sent (?:from|with) |Get Outlook |Reply to this email directly)/m;

/** Lines such as `Von:`, `Gesendet:` and `An:`, perhaps below a rule with a title in it. */
const HEADERS = /^(?:-{2,}[^\n]{0,60}\n{1,2})?(?:\*{0,2}[\p{L}\p{M} ]{1,20}\*{0,2}[:：].*(?:\n|$)){3,}/gmu;

/** GitHub masks an address as `***@***.***`. */
const SENDER = /[\w*]@[\w*-]+\.[\w*]|\[bot\]/;
const YEAR = /(?<!\d)2[05]\d\d(?!\d)/;
const TIME = /\d[:.h]\d\d(?!\d)/;

const isQuote = (line = ''): boolean => /^\s*>/.test(line);
const leadsOn = (line = ''): boolean => /[:：]\s*$/.test(line);
const isDated = (text: string): boolean => YEAR.test(text) && TIME.test(text.replace(YEAR, ''));

/** The text above a signature, or above a copy of the earlier message that is not marked as a quote. */
export function withoutFooter(text: string): string {
  const own = text.slice(0, FOOTER.exec(text)?.index);
  const copy = [...own.matchAll(HEADERS)].find(([block]) => SENDER.test(block) && YEAR.test(block));
  return own.slice(0, copy?.index);
}

/** Whether the lines from `at` on say who wrote what follows, and when. A mail program may wrap them. */
function isAttribution(lines: string[], at: number): boolean {
  const first = lines[at] ?? '';
  if (isQuote(first) || !(SENDER.test(first) || YEAR.test(first))) return false;
  return [1, 2, 3].some((length) => {
    const block = lines.slice(at, at + length);
    if (block.some((line) => !line.trim())) return false;
    const text = block.join(' ');
    const quoteFollows = lines.slice(at + length, at + length + 2).some(isQuote);
    return quoteFollows ? SENDER.test(text) || isDated(text) : leadsOn(text) && SENDER.test(text) && YEAR.test(text);
  });
}

/** What follows a command's verb, up to the earlier message. Quotes that the author chose stay. */
export function withoutQuotedMail(text: string): string {
  const lines = text.split('\n');
  const start = lines.findIndex((_, at) => at > 0 && isAttribution(lines, at));
  return start < 0 ? text : lines.slice(0, start).join('\n');
}

/** The same up to any quote, and without the line that leads to it. */
export function withoutQuotes(text: string): string {
  const [first = '', ...lines] = withoutQuotedMail(text).split('\n');
  const quote = lines.findIndex(isQuote);
  if (quote < 0) return [first, ...lines].join('\n');
  const lead = lines.slice(0, quote).findLastIndex((line) => line.trim());
  return [first, ...lines.slice(0, leadsOn(lines[lead]) ? lead : quote)].join('\n');
}
