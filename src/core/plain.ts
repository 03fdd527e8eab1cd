// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes

/** Colours and cursor moves, then titles and links. Of any other sequence, removing ESC leaves harmless text. */
const ESCAPES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\p{Bidi_Control}]/gu;
const LINE_BREAKS = /\r\n?|[\u2028\u2029]/g;

/** GitHub obeys `::name::` after any indent. */
const LINE_COMMAND = /^([^\S\n]*):(?=:)/gm;
/** GitHub obeys `##[name]` anywhere in a line, as Azure does `##vso[…]` and TeamCity `##teamcity[…]`. */
const INLINE_COMMAND = /##(?=(?:vso|teamcity)?\[)/gi;

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;

export const withoutEscapes = (text: string): string =>
  text.includes('\x1b') || text.includes('\x9b') ? text.replace(ESCAPES, '') : text;

const withoutControls = (text: string): string => withoutEscapes(text).replace(LINE_BREAKS, '\n').replace(CONTROLS, '');

/** Text that cannot command a terminal or a CI log. Tabs and line breaks stay. */
export const plain = (text: string): string =>
  withoutControls(text).replace(LINE_COMMAND, '$1: ').replace(INLINE_COMMAND, '## ');

const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON that is as harmless in a log as `plain` text, and still parses to the same value. */
export const plainJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent)
    .replace(CONTROLS, unicodeEscape)
    .replace(LINE_BREAKS, unicodeEscape)
    .replace(INLINE_COMMAND, '#\\u0023');

/** Drops what a model would read but a person looking at the rendered page would not see. */
export function stripHidden(text: string): string {
  const visible = withoutControls(text).replace(INVISIBLE, '').replace(HTML_COMMENT, '');
  // Removing one comment can join the halves of another's opening.
  return visible.replaceAll('<!--', '&lt;!--');
}
