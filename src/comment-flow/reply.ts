import { currentPlan, type State } from '../approval/state.ts';
import { exitCode, type Outcome } from '../core/result.ts';
import { planComment } from '../forge/github/approvals.ts';
import type { Comment } from '../forge/github/forge.ts';
import { marked, markerOf } from '../forge/github/marker.ts';
import { OWN_ISSUE, replyOf } from '../forge/github/reply.ts';
import { isIntact } from '../plan/id.ts';
import type { Plan } from '../plan/plan.ts';
import type { Run } from '../runtime/run.ts';
import type { ThreadEvent } from './event.ts';

const MAX_REPORT = 58_000;

/** The thread's number. A task opens its own issue only now that it has something to say. */
async function numberOf(run: Run, { issue, own, forge }: ThreadEvent, isNew: boolean): Promise<number> {
  // What follows an approval stays with it, even in an issue that has been closed.
  if (issue && (issue.open || !own || !isNew)) return issue.number;
  const task = run.context.config.task.name;
  const number = await forge.openIssue({ title: `Runner: ${task}`, body: marked({ task }, OWN_ISSUE) });
  await run.taskState.update(async (state) => ({ ...state, thread: { ...state.thread, issue: number } }));
  return number;
}

/** A command is answered. Any other event is spoken of only if it brought a result or a new failure. */
function isNews({ trigger, comments, options }: ThreadEvent, state: State, outcome: Outcome): boolean {
  const { status, reason } = outcome;
  if (status === 'planned' || status === 'needs_approval' || (options.mode === 'claim' && status === 'succeeded'))
    return false;
  if (trigger.comment) {
    // The same event, delivered twice or run again.
    const url = comments.find(({ id }) => id === trigger.comment?.id)?.url;
    return !(reason === 'used' && url && state.grant?.rule?.split(' ').includes(url));
  }
  const failure = state.setback?.outcome ?? state.acted;
  const repeated = failure && failure.summary !== outcome.summary && outcome.summary.endsWith(failure.summary);
  return status === 'succeeded' || (exitCode(outcome) !== 0 && !repeated);
}

/** An act speaks through its report, unless a pull request of its own has that. */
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
function linksOf({ trigger, options: { env } }: ThreadEvent, { status }: Outcome, shown?: Comment): string {
  const log = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const hasLog = trigger.comment && env.GITHUB_RUN_ID && (status === 'failed' || status === 'cancelled');
  return [shown && `[The current plan](${shown.url})`, hasLog && `[The run's log](${log})`].filter(Boolean).join(' · ');
}

const commentOn = (plan: Plan | undefined, comments: Comment[]): Comment | undefined =>
  comments.find(({ body }) => plan && markerOf(body)?.plan === plan.id);

/** Brings the thread up to date: says how the step ended, and shows the plan that awaits a decision. */
export async function answer(run: Run, visit: ThreadEvent, outcome: Outcome): Promise<void> {
  const { forge, issue, trigger } = visit;
  const state = await run.taskState.stored();
  const plan = state.phase === 'proposed' ? currentPlan(state) : undefined;
  const comments = issue ? await forge.comments(issue.number) : [];
  const shown = commentOn(plan, comments);

  const text = `${textOf(visit, state, outcome)}\n\n${linksOf(visit, outcome, shown)}`;
  const reply = run.context.redactor.text(marked({ task: run.context.config.task.name }, text));
  const last = comments.findLast(({ body }) => markerOf(body));
  const isSaid = last?.body === reply && last.id > (trigger.comment?.id ?? 0);
  const bodies = [
    !isSaid && isNews(visit, state, outcome) && reply,
    plan && !shown && isIntact(plan) && planComment(plan),
  ].filter((body) => typeof body === 'string');
  if (bodies.length === 0) return;
  const number = await numberOf(run, visit, !trigger.comment && ((plan && !shown) || state.setback !== undefined));
  for (const body of bodies) await forge.post(number, body);
}
