import { currentPlan, mustPublish, type State } from '../../approval/state.ts';
import { isOutcome, outcomeOf } from '../../core/result.ts';
import { commentGrant, verdicts } from '../../forge/approvals.ts';
import { absent } from '../../forge/error.ts';
import type { Forge, Issue, ThreadId } from '../../forge/forge.ts';
import { commentOn, verifiedComment } from '../../forge/plan-comment.ts';
import type { Layer, Policy } from '../../gate/policy.ts';
import { isIntact } from '../../plan/id.ts';
import type { Plan } from '../../plan/plan.ts';
import { refPart } from '../../store/git.ts';

interface PlanLocation {
  repository: string;
  task: string;
  /** The plan's comment, or else its thread. */
  url: string;
}

/** A plan that a comment can approve. */
export interface WaitingPlan extends PlanLocation {
  needs: 'approval';
  plan: Plan;
  forge: Forge;
  issue: Issue;
  /** Whose approvals count, as the last run recorded it. The run that acts judges them by the policy itself. */
  policy: Policy;
  askers: string[];
  /** Who has commented an approval, although that was not enough. */
  approved_by: string[];
}

/** What takes a person in the thread itself, or (`run`) is decided and takes only the task's next run. */
export interface OtherWait extends PlanLocation {
  needs: 'answer' | 'retry' | 'new_plan' | 'run';
  summary: string;
}

export type QueueEntry = WaitingPlan | OtherWait;

export interface QueueSource {
  repository: string;
  forge: Forge;
  /** The built-in policy, which stands for all that the state does not record. */
  defaults: Layer;
  now: number;
}

function threadAt(forge: Forge, key: string, state: State): ThreadId | undefined {
  if (key === 'default') return state.thread?.issue ? { kind: 'issue', id: state.thread.issue } : undefined;
  const id = Number(/\d+/.exec(key)?.[0]);
  return (['issue', 'pull'] as const).map((kind) => ({ kind, id })).find((one) => refPart(forge.key(one)) === key);
}

/** What the state at this ref waits for, if its thread is open. */
export async function entryAt(source: QueueSource, ref: string, state: State): Promise<QueueEntry | undefined> {
  const { repository, forge } = source;
  const [task = '', key = ''] = ref.split('/').slice(2);
  const plan = currentPlan(state);
  const failure = state.phase === 'stopped' ? state.acted : state.setback?.outcome;
  const isWaiting = !state.lease && (state.phase === 'proposed' || failure || mustPublish(state));
  const thread = isWaiting ? threadAt(forge, key, state) : undefined;
  const issue = thread && (await forge.issue(thread).catch(absent));
  if (!issue?.open) return undefined;
  const place = { repository, task: plan?.task ?? task, url: issue.url };
  if (plan && state.phase === 'proposed') return proposal(source, place, issue, plan, state);
  return { ...place, needs: 'retry', summary: failure?.summary ?? 'The change is made, but not published.' };
}

async function proposal(
  { forge, defaults, now }: QueueSource,
  thread: PlanLocation,
  issue: Issue,
  plan: Plan,
  { history }: State,
): Promise<QueueEntry> {
  const comments = await forge.comments(issue);
  const shown = commentOn(plan, comments);
  const place = { ...thread, url: shown?.url ?? thread.url };
  const other = (needs: OtherWait['needs'], summary: string): OtherWait => ({ ...place, needs, summary });
  // Only then does the id stand for what the list shows.
  if (!isIntact(plan)) return other('new_plan', 'The stored plan was changed after it was made.');
  if (Date.parse(plan.expires) <= now) return other('new_plan', `The plan expired at ${plan.expires}.`);
  if (!shown) return other('retry', 'No comment shows the plan yet.');

  const rules = history?.approvers?.length ? history.approvers : [{}];
  const policy = rules.map((one) => ({ ...defaults, approvals: { ...defaults.approvals, ...one } }));
  const askers = [...plan.requested_by, ...(issue.pull ? [issue.author.login] : [])];
  const grant = await commentGrant(forge, policy, comments, plan, askers).catch(outcomeOf);
  if (!isOutcome(grant)) return other('run', `Approved by ${grant.by.join(', ')}.`);
  if (grant.reason === 'rejected') return other('run', grant.summary);
  if (plan.question && !plan.amendment) return other('answer', plan.question);
  const verified = grant.reason === 'tampered' ? await verifiedComment(forge, comments, plan) : shown;
  if (isOutcome(verified)) return other('new_plan', verified.summary);
  const approved_by = [...new Set(verdicts(policy, comments, plan, 'approve').map(([{ author }]) => author.login))];
  return { ...place, needs: 'approval', plan, forge, issue, policy, askers, approved_by };
}
