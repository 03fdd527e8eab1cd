import { currentPlan, type State } from '../approval/state.ts';
import { exitCode, type Outcome } from '../core/result.ts';
import type { Comment, ThreadId } from '../forge/forge.ts';
import { marked, markerOf } from '../forge/marker.ts';
import { commentOn, planComment } from '../forge/plan-comment.ts';
import { OWN_ISSUE, replyOf } from '../forge/reply.ts';
import { isIntact } from '../plan/id.ts';
import type { Run } from '../runtime/run.ts';
import type { ThreadEvent } from './event.ts';

const MAX_REPORT = 58_000;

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
function isNews({ trigger, comment, options }: ThreadEvent, state: State, outcome: Outcome): boolean {
  const { status, reason } = outcome;
  if (status === 'planned' || status === 'needs_approval' || (options.mode === 'claim' && status === 'succeeded'))
    return false;
  if (trigger.comment) {
    // The same event, delivered twice or run again.
    return !(reason === 'used' && comment && state.grant?.rule?.split(' ').includes(comment.url));
  }
  const failure = state.setback?.outcome ?? state.acted;
  const repeated = failure && failure.summary !== outcome.summary && outcome.summary.endsWith(failure.summary);
  return status === 'succeeded' || (exitCode(outcome) !== 0 && !repeated);
}

/** An act's reply is its report, unless a pull request of its own has that. */
function textOf({ issue }: ThreadEvent, { acted, phase, publication }: State, outcome: Outcome): string {
  const report = acted?.report?.slice(0, MAX_REPORT).trim();
  if (report && acted?.summary === outcome.summary) return report;
  const delivered = outcome.status === 'succeeded' && phase === 'published';
  const pull = /^https?:\/\/[\w.:/-]+$/.exec(publication?.pr_url ?? '')?.[0];
  if (delivered && pull && !issue?.pull) return `✅ **Done.** The change and its report are in ${pull}`;
  const unpublished = outcome.reason === 'publish' && phase === 'done';
  return report && (delivered || unpublished) ? `${replyOf(outcome)}\n\n${report}` : replyOf(outcome);
}

/** Where a person who gave a command looks next. */
function linksOf({ trigger, options }: ThreadEvent, { status }: Outcome, shown?: Comment): string {
  const log = trigger.comment && (status === 'failed' || status === 'cancelled') && options.platform.ci?.url;
  return [shown && `[The current plan](${shown.url})`, log && `[The run's log](${log})`].filter(Boolean).join(' · ');
}

/** Brings the thread up to date: says how the step ended, and shows the plan that awaits a decision. */
export async function answer(run: Run, event: ThreadEvent, outcome: Outcome): Promise<void> {
  const { forge, issue, trigger } = event;
  const state = await run.taskState.stored();
  const plan = state.phase === 'proposed' ? currentPlan(state) : undefined;
  const comments = issue ? await forge.comments(issue) : [];
  const shown = commentOn(plan, comments);

  const text = `${textOf(event, state, outcome)}\n\n${linksOf(event, outcome, shown)}`;
  const reply = run.context.redactor.text(marked({ task: run.context.config.task.name }, text));
  const last = comments.findLast(({ body }) => markerOf(body));
  const isSaid = last?.body === forge.sanitize(reply) && last.id > (trigger.comment?.id ?? 0);
  const bodies = [
    !isSaid && isNews(event, state, outcome) && reply,
    plan && !shown && isIntact(plan) && planComment(forge, plan),
  ].filter((body) => typeof body === 'string');
  if (bodies.length === 0) return;
  const thread = await destination(run, event, !trigger.comment && ((plan && !shown) || state.setback !== undefined));
  for (const body of bodies) await forge.post(thread, body);
}
