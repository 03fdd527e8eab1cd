import { currentPlan, type State } from '../approval/state.ts';
import { exitCode, messageOf, type Outcome } from '../core/result.ts';
import { openDiscussions, seenBy } from '../forge/context.ts';
import type { Comment, Forge, ThreadId } from '../forge/forge.ts';
import { marked, markerOf } from '../forge/marker.ts';
import { commentOn, pendingPlans, planComment } from '../forge/plan-comment.ts';
import { OWN_ISSUE } from '../forge/reply.ts';
import { isIntact } from '../plan/id.ts';
import type { Plan } from '../plan/plan.ts';
import type { Run } from '../runtime/run.ts';
import type { ThreadEvent } from './event.ts';
import type { ThreadOutcome } from './handled.ts';
import { addressedText, linksOf, supersededText, textOf } from './wording.ts';

/** Where to post. A task opens its own issue only now that it has something to say. */
async function destination(run: Run, { issue, own, forge }: ThreadEvent, isNew: boolean): Promise<ThreadId> {
  // What follows an approval stays with it, even in an issue that has been closed.
  if (issue && (issue.open || !own || !isNew)) return issue;
  const task = run.context.config.task.name;
  const opened = await forge.openIssue({ title: `Runner: ${task}`, body: marked({ task }, OWN_ISSUE) });
  await run.taskState.update(async (state) => ({ ...state, thread: { ...state.thread, issue: opened.id } }));
  // The issue is open, whether or not its address can be looked up.
  const url = (await forge.issue(opened).catch(() => undefined))?.url;
  if (url) run.context.emit({ type: 'thread', thread: forge.key(opened), thread_url: url });
  return opened;
}

/** A command is answered. Any other event is reported only if it brought a result or a new failure. */
function isNews({ trigger, comment, options, issue }: ThreadEvent, state: State, outcome: Outcome): boolean {
  const { status, reason } = outcome;
  if (status === 'planned' || status === 'needs_approval' || (options.mode === 'claim' && status === 'succeeded'))
    return false;
  if (trigger.comment) {
    // The same event, delivered twice or run again.
    return !(reason === 'used' && comment && state.grant?.rule?.split(' ').includes(comment.url));
  }
  if (trigger.failedRun && issue?.pull && status === 'no_changes') return true;
  const failure = state.setback?.outcome ?? state.acted;
  const repeated = failure && failure.summary !== outcome.summary && outcome.summary.endsWith(failure.summary);
  return status === 'succeeded' || (exitCode(outcome) !== 0 && !repeated);
}

/** Whether the runner's last word is that, and no command has come since. Its links may differ. */
function isSaid(text: string, comments: Comment[], asked?: Comment): boolean {
  const last = comments.findLastIndex(({ body }) => markerOf(body));
  return last > comments.findIndex(({ id }) => id === asked?.id) && comments[last]?.body.startsWith(text) === true;
}

/** Posts the plan, and marks the one that it replaces. */
async function show({ forge }: ThreadEvent, thread: ThreadId, plan: Plan, comments: Comment[]): Promise<void> {
  const shown = await forge.post(thread, planComment(forge, plan));
  const old = pendingPlans(comments, shown).find(({ body }) => markerOf(body)?.task === plan.task);
  // The old plan cannot be approved in any case, so this is a courtesy.
  if (old) await forge.supersede(thread, old, supersededText(old, shown)).catch(() => undefined);
}

/** The comments that the model had when it made the plan: those up to the command, if one asked for it. */
function seenForPlan(forge: Forge, { thread }: State, comments: Comment[], shown: Comment): Promise<Comment[]> {
  const before = comments.slice(0, comments.indexOf(shown));
  const unanswered = before.slice(before.findLastIndex(({ body }) => markerOf(body)) + 1);
  const asked = unanswered.find(({ id }) => thread?.handled?.includes(id));
  return seenBy(forge, before, asked);
}

/** Replies in the open discussions that the plan had before it, on the files that the pushed commit changed. */
async function replyToReviewers({ forge, issue }: ThreadEvent, state: State, comments: Comment[]): Promise<void> {
  const { publication, work } = state;
  const plan = currentPlan(state);
  const shown = commentOn(plan, comments);
  if (!issue || !plan || !shown || !publication) return;
  const seen = await seenForPlan(forge, state, comments, shown);
  for (const [{ path }, all] of openDiscussions(comments)) {
    const last = all.findLast((comment) => seen.includes(comment));
    if (!last || !work?.files.includes(path) || markerOf(all.at(-1)?.body ?? '')) continue;
    await forge.replyTo(issue, last, marked({ task: plan.task }, addressedText(publication.commit, path)));
  }
}

/** Brings the thread up to date: says how the step ended, and shows the plan that awaits a decision. */
export async function answer(run: Run, event: ThreadEvent, ended: ThreadOutcome): Promise<void> {
  const { forge, issue, trigger, comment } = event;
  const { config, redactor, events, emit } = run.context;
  const outcome = ended.uncounted ?? ended;
  const state = await run.taskState.stored();
  const plan = state.phase === 'proposed' ? currentPlan(state) : undefined;
  const comments = issue ? await forge.comments(issue) : [];
  const shown = commentOn(plan, comments);
  const isNew = plan !== undefined && !shown && isIntact(plan);

  const marker = { task: config.task.name, done: ['done', 'published', 'closed'].includes(state.phase) };
  const text = redactor.text(marked(marker, await textOf(event, state, outcome)));
  const replies = isNews(event, state, outcome) && !isSaid(forge.sanitize(text), comments, comment);
  if (!replies && !isNew) return;
  const thread = await destination(run, event, !trigger.comment && (isNew || state.setback !== undefined));
  const published = events.some(({ type }) => type === 'published') && outcome.status === 'succeeded';
  if (replies) {
    const body = `${text}\n\n${linksOf(event, outcome, shown)}`.trim();
    await (comment?.inline && !published ? forge.replyTo(thread, comment, body) : forge.post(thread, body));
  }
  if (isNew) await show(event, thread, plan, comments);
  if (published) {
    await replyToReviewers(event, state, comments).catch((error) =>
      emit({ type: 'warning', message: `Not every discussion got its reply. ${messageOf(error)}` }),
    );
  }
}
