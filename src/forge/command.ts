import { stripHidden } from '../core/plain.ts';
import { withoutFooter, withoutQuotedMail, withoutQuotes } from './mail.ts';
import { markerOf } from './marker.ts';

const VERBS = ['plan', 'approve', 'reject', 'retry', 'continue', 'ask'] as const;

export interface CommentCommand {
  /** `help` stands for any word that is not a command, and `hint` for an approval that is not written as one. */
  verb: (typeof VERBS)[number] | 'help' | 'hint';
  /** All that follows the verb, to the end of the comment. */
  text: string;
  /** It began with the task's name, which `text` no longer has. */
  named?: boolean;
}

/** Markup that an app ends a comment with, from a line's start or from a tag that nobody writes in a sentence. */
const HTML_TRAILER = /(?:^[ \t]*<[a-z]+\b|<(?:br|sub|sup|img|details)\b)/im;

/** Each matches what Markdown would show as a quote or as code, or the rest of the comment when it is left open. */
const QUOTES_AND_CODE = new RegExp(
  [
    /^ {0,3}(?<ticks>`{3,})(?!`)[^`\n]*$[\s\S]*?(?:^ {0,3}\k<ticks>`*[ \t]*$|$(?![\s\S]))/,
    /^ {0,3}(?<tildes>~{3,})(?!~)[\s\S]*?(?:^ {0,3}\k<tildes>~*[ \t]*$|$(?![\s\S]))/,
    // A quote runs on to the next blank line or fence, with or without its mark.
    /^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)*>.*(?:\n(?! {0,3}(?:```|~~~))[ \t]*\S.*)*/,
    /<(?<tag>pre|code|blockquote|details|textarea|script|style)\b(?:[\s\S]*<\/\k<tag>>|[\s\S]*)/,
    /(?<!`)(?<span>`+)(?!`)(?:(?!\n[ \t]*\n|\n {0,3}(?:```|~~~))[\s\S])*?(?<!`)\k<span>(?!`)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gim',
);

/** Further down, a deeper indent may be a list's, and so hold code. */
const COMMAND = /^(?: ?|(?<![\s\S]) {2,3})\/runner(?![^\s<])[^\S\n]*([^\s<]*)/im;

const before = (text: string, pattern: RegExp): string => text.slice(0, pattern.exec(text)?.index);

/** The first line that starts with `/runner`, among the words that the comment's author wrote as their own. */
export function parseCommand(body: string): CommentCommand | undefined {
  if (markerOf(body)) return undefined;
  const own = withoutFooter(stripHidden(body));
  const found = COMMAND.exec(own.replace(QUOTES_AND_CODE, (text) => text.replace(/[^\n]/g, '\0')));
  if (!found) return undefined;
  const word = found[1]?.toLowerCase().replace(/[.,:!]$/, '');
  const verb = VERBS.find((known) => known === word) ?? 'help';
  const rest = (verb === 'approve' ? withoutQuotes : withoutQuotedMail)(
    own.slice(found.index + found[0].length),
  ).trimEnd();
  const text = rest.endsWith('>') ? before(rest, HTML_TRAILER) : rest;
  return { verb, text: text.trim() };
}

/** In backticks, say, or after "LGTM". */
const MISPLACED_APPROVAL = /^(?![ \t]*>).*?(?<![\w/])\/runner approve\b[ `]*([0-9a-f]{8,})?/im;

/** The command, or `hint` where the author may have meant to approve and would otherwise wait in vain. */
export function commandOrHint(body: string): CommentCommand | undefined {
  const misplaced = markerOf(body) ? null : MISPLACED_APPROVAL.exec(withoutFooter(stripHidden(body)));
  return parseCommand(body) ?? (misplaced ? { verb: 'hint', text: misplaced[1] ?? '' } : undefined);
}

/** The first word, without the backticks and punctuation around it, and what follows. */
export function splitWord(text: string): [string, string] {
  const [, word = '', rest = ''] = /^`*([^\s`<]*)`*(.*)$/s.exec(text) ?? [];
  return [word.replace(/[.,:;!]+$/, '').toLowerCase(), rest.replace(/^[.,:;!]?\s*/, '')];
}
