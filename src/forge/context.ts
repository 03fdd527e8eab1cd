import { stripHidden } from '../core/plain.ts';
import { clip } from '../core/wording.ts';
import { parseCommand } from './command.ts';
import type { Comment, Forge, Inline, Issue } from './forge.ts';
import { markerOf } from './marker.ts';

const BODY_CHARS = 12_000;
const COMMENT_CHARS = 4_000;
const COMMENTS_CHARS = 20_000;
const HUNK_LINES = 12;

/** A review and its comments on the diff are stamped one by one. */
const REVIEW_MS = 5000;

/** In a pull request that the runner opened, its report follows the line that names the plan. */
const OWN_REPORT = /^((?:\w+ [#!]\d+\. )?)Plan `[0-9a-f]+`, approved by .*/s;

const VERDICTS = { approved: ', who approves', changes_requested: ', who asks for changes', commented: '' };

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

/** The comments as a person saw them when they wrote `asked`: without those written or edited since. */
export async function seenBy(forge: Pick<Forge, 'edited'>, comments: Comment[], asked?: Comment): Promise<Comment[]> {
  if (!asked) return comments;
  const since = (time: string): number => Date.parse(time) - Date.parse(asked.created);
  const isOfReview = ({ inline, author, created }: Comment): boolean =>
    Boolean(asked.review && inline) && author.login === asked.author.login && since(created) <= REVIEW_MS;
  const earlier = comments.filter((one, at) => at <= comments.indexOf(asked) || isOfReview(one));
  const edited = await Promise.all(earlier.map((one) => since(one.updated) > 0 && forge.edited(one)));
  return earlier.filter((_, at) => !edited[at]);
}

/** The comments on the diff that nobody has resolved, by discussion. */
export function openDiscussions(comments: Comment[], asked?: Comment): [Inline, Comment[]][] {
  const found = new Map<string, [Inline, Comment[]]>();
  for (const comment of comments) {
    const { inline } = comment;
    if (!inline || (inline.resolved && inline.discussion !== asked?.inline?.discussion)) continue;
    found.set(inline.discussion, [inline, [...(found.get(inline.discussion)?.[1] ?? []), comment]]);
  }
  return [...found.values()];
}

function newest(texts: string[], what: string): string[] {
  let room = COMMENTS_CHARS;
  const cut = texts.findLastIndex((text) => {
    room -= text.length;
    return room < 0;
  });
  return [cut < 0 ? '' : `[${cut + 1} earlier ${what} are left out]`, ...texts.slice(cut + 1)];
}

function said({ author, body, review }: Comment): string {
  return `${review ? 'Review' : 'Comment'} by ${author.login}${review ? VERDICTS[review] : ''}:\n${visible(body, COMMENT_CHARS)}`;
}

/** A command alone is left out, since the model gets what it asks for. On the diff it says where. */
const isOnlyCommand = ({ body }: Comment): boolean => /^\s*\/runner/i.test(body) && parseCommand(body) !== undefined;

/** What people wrote, as far as a page shows it. Of a long thread, the newest comments are kept. */
export function contextOf(issue: Issue, seen: Comment[], canRead: (path: string) => boolean, asked?: Comment): string {
  const theirs = seen.filter(({ body }) => !markerOf(body));
  const comments = theirs.filter((one) => !one.inline && !isOnlyCommand(one)).map(said);
  const discussions = openDiscussions(theirs, asked).map(([{ path, line, hunk = '' }, all]) => {
    const lines = canRead(path) ? clip(hunk.split('\n').slice(-HUNK_LINES).join('\n'), COMMENT_CHARS) : '';
    const place = `Open discussion on ${path}${line ? `, line ${line}` : ''}:`;
    return clip([place, lines, ...all.map(said)].filter(Boolean).join('\n'), COMMENTS_CHARS / 2);
  });
  return [
    `${issue.pull ? 'Pull request' : 'Issue'} ${issue.id}, by ${issue.author.login}: ${visible(issue.title, 300)}`,
    markerOf(issue.body) ? '' : visible(issue.body.replace(OWN_REPORT, '$1'), BODY_CHARS),
    ...newest(comments, 'comments'),
    ...newest(discussions, 'discussions'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
