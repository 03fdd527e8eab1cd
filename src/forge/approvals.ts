import type { Grant } from '../approval/state.ts';
import { isOutcome, type Outcome, refused, StageError } from '../core/result.ts';
import type { Policy } from '../gate/policy.ts';
import { code } from '../plan/markdown.ts';
import type { Plan } from '../plan/plan.ts';
import { parseCommand, splitWord } from './command.ts';
import type { Comment, Forge, Person } from './forge.ts';
import { sameLogin, whyNot } from './permission.ts';
import { PLAN_AGAIN, verifiedComment } from './plan-comment.ts';
import { withWholeId } from './verdict.ts';

/** Who may not approve where the policy says `self: false`. */
type Askers = string[];

/** The comments that give this verdict on the plan, each with the words that follow the id. */
export const verdicts = (
  policy: Policy,
  comments: Comment[],
  plan: Plan,
  verb: 'approve' | 'reject',
): [Comment, string][] =>
  comments.flatMap((comment) => {
    const written = parseCommand(comment.body);
    const command = written?.verb === verb && withWholeId(written, comment, comments, policy);
    const [id, rest] = splitWord(command && !isOutcome(command) ? command.text : '');
    return id === plan.id ? [[comment, rest]] : [];
  });

/** Told of each approval that does not count. */
export type OnRefused = (login: string, why: string) => void;

/** Every approval so far counts, and the policy wants more. */
export type TooFew = Outcome & { awaitsMore?: boolean };

interface Vote {
  person: Person;
  note?: string;
  comment?: Comment;
}

async function whyNotCounted(
  forge: Forge,
  policy: Policy,
  { person, comment }: Vote,
  askers: Askers,
): Promise<Outcome | undefined> {
  if (policy.some((layer) => !layer.approvals.self) && askers.some((login) => sameLogin(login, person.login))) {
    return refused(
      'unauthorized',
      `${code(person.login)} asked for this change, and the policy wants somebody else to approve it.`,
    );
  }
  const denied = await whyNot(forge, policy, person, 'approve');
  if (denied) return refused('unauthorized', denied.why);
  const edited = comment && (await forge.edited(comment));
  return edited
    ? refused('tampered', `The approval ${comment.url} was edited. Approve again in a new comment.`)
    : undefined;
}

/** One vote a person. When there are too few, the last that did not count says why. */
async function tally(
  forge: Forge,
  policy: Policy,
  votes: Vote[],
  askers: Askers,
  onRefused?: OnRefused,
): Promise<Grant | TooFew> {
  const counted = new Map<string, Vote>();
  let refusal: Outcome | undefined;
  for (const vote of votes) {
    refusal = await whyNotCounted(forge, policy, vote, askers);
    if (refusal) onRefused?.(vote.person.login, refusal.summary);
    else counted.set(vote.person.login, vote);
  }
  const count = Math.max(...policy.map((layer) => layer.approvals.count));
  if (counted.size < count) {
    const tooFew = refused('missing', `This plan has ${counted.size} of the ${count} approvals that it needs.`);
    return refusal ?? { ...tooFew, awaitsMore: counted.size > 0 };
  }
  const all = [...counted.values()];
  const rule = all.flatMap((vote) => vote.comment?.url ?? []).join(' ');
  return { by: [...counted.keys()], via: 'comment', rule, notes: all.flatMap((vote) => vote.note || []), trust: [] };
}

/** The first rejection of the plan by somebody who may reject it. An edited one loses its words. */
export async function rejectionIn(
  forge: Forge,
  policy: Policy,
  comments: Comment[],
  plan: Plan,
): Promise<{ by: string; feedback: string } | undefined> {
  for (const [comment, feedback] of verdicts(policy, comments, plan, 'reject')) {
    const denied = await whyNot(forge, policy, comment.author, 'plan');
    if (denied?.unknown)
      throw new StageError(refused('unauthorized', `${comment.url} may be a rejection. ${denied.why}`));
    if (denied) continue;
    return { by: comment.author.login, feedback: (await forge.edited(comment)) ? '' : feedback };
  }
  return undefined;
}

/** Judges the thread as it stands, so it gives the same answer in any job and after any number of comments. */
export async function commentGrant(
  forge: Forge,
  policy: Policy,
  comments: Comment[],
  plan: Plan,
  askers: Askers,
  onRefused?: OnRefused,
): Promise<Grant | Outcome> {
  const shown = await verifiedComment(forge, comments, plan);
  if ('status' in shown) return shown;

  // The store could have been put back to before a rejection, or the job that records it may not have run yet.
  const rejection = await rejectionIn(forge, policy, comments, plan);
  if (rejection) return refused('rejected', `${code(rejection.by)} rejected this plan. ${PLAN_AGAIN}`);
  const votes = verdicts(policy, comments, plan, 'approve')
    .filter(([comment]) => comments.indexOf(comment) > comments.indexOf(shown))
    .map(([comment, note]) => ({ person: comment.author, comment, note }));
  return tally(forge, policy, votes, askers, onRefused);
}

/** A job is released at once when its Environment has no required reviewers, and that approves nothing. */
export async function environmentGrant(
  forge: Forge,
  policy: Policy,
  run: number | undefined,
  askers: Askers,
  onRefused?: OnRefused,
): Promise<Grant | Outcome> {
  const votes = (run ? await forge.releasedBy(run) : []).map((person) => ({ person }));
  if (votes.length > 0) return tally(forge, policy, votes, askers, onRefused);
  return refused('missing', 'Nobody reviewed this run. Give the job an Environment that has required reviewers.');
}
