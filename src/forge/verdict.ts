import { type Outcome, refused } from '../core/result.ts';
import type { Policy } from '../gate/policy.ts';
import { type CommentCommand, splitWord } from './command.ts';
import type { Comment } from './forge.ts';
import { markerOf } from './marker.ts';
import { commentOn, pendingPlans, SHORT_ID } from './plan-comment.ts';

/** Somebody who has just read a plan may not have seen that another took its place. */
const READING_MS = 60_000;

/** Meant as an id, perhaps mistyped, and so no note. */
const LIKE_AN_ID = /^(?=.*\d)[0-9a-f]{4}|^[0-9a-f]{8}|^id$/;

export const allowsShort = (policy: Policy): boolean => policy.every(({ approvals }) => approvals.short);

/**
 * An approval or a rejection with the whole id of the plan that it means, where the policy lets it leave that out.
 * The answer depends only on the comments before it, so it is the same in any job and at any later time.
 */
export function withWholeId<Command extends Pick<CommentCommand, 'text'> & { verb: string }>(
  command: Command,
  comment: Comment,
  comments: Comment[],
  policy: Policy,
): Command | Outcome {
  if (!allowsShort(policy) || (command.verb !== 'approve' && command.verb !== 'reject')) return command;
  const earlier = comments.slice(0, comments.indexOf(comment));
  const plans = earlier.flatMap((shown) => {
    const { task = '', plan: id } = markerOf(shown.body) ?? {};
    return id ? { shown, task: task.toLowerCase(), id } : [];
  });
  const [word, rest] = splitWord(command.text);
  if (LIKE_AN_ID.test(word)) {
    const ids = new Set(plans.map(({ id }) => id).filter((id) => word.length >= SHORT_ID && id.startsWith(word)));
    return ids.size === 1 ? { ...command, text: `${[...ids][0]} ${rest}` } : command;
  }

  const newest = plans.at(-1);
  const isCopy = newest && commentOn(newest, earlier)?.body !== newest.shown.body;
  if (!newest || isCopy || (word !== newest.task && plans.some(({ task }) => task === word))) return command;
  const { shown, id } = newest;
  const replaced = pendingPlans(earlier, shown).length > 0;
  if (command.verb === 'approve' && replaced && Date.parse(comment.created) - Date.parse(shown.created) < READING_MS) {
    const next = `If you mean the new one, comment \`/runner approve ${id.slice(0, SHORT_ID)}\`.`;
    return refused('stale', `A new plan replaced another less than a minute before this approval. ${next}`);
  }
  return { ...command, text: `${id} ${command.text}` };
}
