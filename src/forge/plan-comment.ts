import { type Outcome, refused } from '../core/result.ts';
import type { Plan } from '../plan/plan.ts';
import { renderPlan } from '../plan/render.ts';
import { parseCommand } from './command.ts';
import type { Comment, Forge } from './forge.ts';
import { marked, markerOf } from './marker.ts';

export const SHORT_ID = 8;

export const PLAN_AGAIN = 'Comment `/runner plan` for a new one.';

export const planComment = (forge: Forge, plan: Plan): string =>
  marked({ task: plan.task, plan: plan.id }, `${renderPlan(plan)}\n${forge.planFooter(plan)}`);

/** The first comment that is marked as the plan's. That proves nothing: `verifiedComment` does. */
export const commentOn = (plan: Pick<Plan, 'id'> | undefined, comments: Comment[]): Comment | undefined =>
  plan && comments.find(({ body }) => markerOf(body)?.plan === plan.id);

/** The plans that awaited a decision when `shown` was posted: at most one for each task. */
export function pendingPlans(comments: Comment[], shown: Comment): Comment[] {
  const last = new Map<string, Comment | undefined>();
  const id = markerOf(shown.body)?.plan;
  for (const comment of comments) {
    const marker = comment.author.login === shown.author.login ? markerOf(comment.body) : undefined;
    if (marker?.plan === id) break;
    if (marker?.plan || marker?.done) last.set(marker.task, marker.plan ? comment : undefined);
  }
  return [...last.values()].flatMap((comment) => comment ?? []);
}

/**
 * The comment that shows the plan, word for word. Every workflow posts under the same bot, so its author proves
 * nothing, and a second comment that offers the same id under other words makes the plan `tampered` too.
 */
export async function verifiedComment(forge: Forge, comments: Comment[], plan: Plan): Promise<Comment | Outcome> {
  const expected = forge.sanitize(planComment(forge, plan));
  const showsPlan = ({ body }: Comment): boolean => body.replaceAll('\r\n', '\n').trim() === expected;
  const offer = new RegExp(`^(?!\\s*>).*approve\\W+${plan.id.slice(0, SHORT_ID)}`, 'im');
  const shown = comments.find(showsPlan);
  const offers = comments.filter(
    ({ author, body }) =>
      (!shown || author.bot || author.login === shown.author.login) &&
      (markerOf(body)?.plan === plan.id || (author.bot && offer.test(body) && !parseCommand(body))),
  );
  for (const comment of offers) {
    if (showsPlan(comment) && !(await forge.edited(comment))) continue;
    return refused('tampered', `The comment ${comment.url} was edited, or is not the stored plan. ${PLAN_AGAIN}`);
  }
  return shown ?? refused('missing', 'No comment has shown this plan yet, so nobody can have approved it.');
}
