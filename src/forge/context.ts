import { stripHidden } from '../core/plain.ts';
import { parseCommand } from './command.ts';
import type { Comment, Issue } from './forge.ts';
import { markerOf } from './marker.ts';

const BODY_CHARS = 12_000;
const COMMENT_CHARS = 4_000;
const COMMENTS_CHARS = 20_000;

/** What a rendered page does not show: an image's description, a link's title or definition, a tag's attributes. */
const UNSEEN: [RegExp, string][] = [
  [/!\[(?:[^[\]]|\[[^[\]]*\])+\](?=[([])/g, '![]'],
  [/(\]\([^\s()]*)\s+(?:"[^"]*"|'[^']*')\)/g, '$1)'],
  [/^ {0,3}\[[^\]\n]*\]:[ \t]*(?:#|<>).*$/gm, ''],
  [/\s(?:alt|title|aria-[\w-]+|data-[\w-]+)=(?:"[^"]*"|'[^']*')(?=[^<]{0,1000}>)/gi, ''],
];

function visible(text: string, most: number): string {
  const shown = UNSEEN.reduce((left, [pattern, kept]) => left.replace(pattern, kept), stripHidden(text)).trim();
  return shown.length > most ? `${shown.slice(0, most)}\n[cut: ${shown.length - most} more characters]` : shown;
}

/**
 * The thread as a person saw it when they asked for a plan at `asked`. Comments written or edited since are left out,
 * and so are commands and the runner's own. Of a long thread, the newest comments are kept.
 */
export function contextOf(issue: Issue, comments: Comment[], asked?: Comment): string {
  const seen = comments
    .filter(({ id, updated }) => !asked || (id < asked.id && Date.parse(updated) <= Date.parse(asked.created)))
    .filter(({ body }) => !markerOf(body) && !parseCommand(body));
  const kept: string[] = [];
  let room = COMMENTS_CHARS;
  for (const { author, body } of seen.toReversed()) {
    const text = `Comment by ${author.login}:\n${visible(body, COMMENT_CHARS)}`;
    room -= text.length;
    if (room < 0) break;
    kept.unshift(text);
  }
  return [
    `${issue.pull ? 'Pull request' : 'Issue'} ${issue.id}, by ${issue.author.login}: ${visible(issue.title, 300)}`,
    visible(issue.body, BODY_CHARS),
    kept.length < seen.length ? `[${seen.length - kept.length} earlier comments are left out]` : '',
    ...kept,
  ]
    .filter(Boolean)
    .join('\n\n');
}
