import { setTimeout as sleep } from 'node:timers/promises';
import { invalid, outcomeOf, refused, StageError } from '../../core/result.ts';
import { count } from '../../core/wording.ts';
import type { Person } from '../../forge/forge.ts';
import type { ForgeHost } from '../../forge/host.ts';
import { sameLogin, whyNot } from '../../forge/permission.ts';
import type { PlanGroup } from './groups.ts';
import { endsAccess, type Queue, type ScanOptions } from './scan.ts';
import type { WaitingPlan } from './waiting.ts';

export interface QueueSelection {
  /** The ids of groups, or of single plans. */
  approve: string[];
  /** Repositories. */
  only?: string[];
  except?: string[];
  note?: string;
}

export interface PostedApproval {
  repository: string;
  plan_id: string;
  /** `approved` means that the comment is there. The run that it starts, or the next one, judges it. */
  status: 'approved' | 'refused' | 'failed';
  /** The approving comment where this run wrote one, and else the plan's. */
  url: string;
  message?: string;
}

function plansWith(id: string, { groups, problems }: Queue): WaitingPlan[] {
  const group = groups.find((one) => one.id === id);
  const plans = group?.plans ?? groups.flatMap((one) => one.plans).filter(({ plan }) => plan.id === id);
  if (plans.length > 0) return plans;
  const sameChange = ({ id: now }: PlanGroup): boolean => now.split('-')[0] === id.split('-')[0];
  const changed = groups.find(sameChange);
  const cause = changed
    ? `The group ${id} is not as it was listed: that change now waits in ${count(changed.plans.length, 'plan')}.`
    : `No waiting plan or group has the id ${id}.`;
  const unread = problems.map(({ repository, message }) => `\n${repository}: ${message}`).slice(0, 3);
  const next = 'Nothing was approved. List the queue again, with the same repositories, and copy the id from there.';
  throw new StageError(refused('stale', `${cause} ${next}${unread.join('')}`));
}

/** The plans that were asked for. A word that matches nothing is a mistake, and nothing is approved then. */
export function selected(queue: Queue, { approve, only = [], except = [] }: QueueSelection): WaitingPlan[] {
  const plans = [...new Set(approve.flatMap((id) => plansWith(id.trim().toLowerCase(), queue)))];
  const names = (given: string[], { repository }: WaitingPlan): boolean =>
    given.some((name) => name.toLowerCase() === repository.toLowerCase());
  const unknown = [...only, ...except].find((name) => !plans.some((plan) => names([name], plan)));
  if (unknown !== undefined) {
    const next = `Write it as the list does, such as ${plans[0]?.repository}. Nothing was approved.`;
    throw new StageError(invalid(`None of those plans is in a repository named ${unknown}. ${next}`));
  }
  const left = plans.filter((plan) => (only.length === 0 || names(only, plan)) && !names(except, plan));
  if (left.length === 0) throw new StageError(invalid('--except leaves out every plan, so nothing was approved.'));
  return left;
}

/** Said here, since a scheduled task would leave the comment unanswered until its next run. */
async function objection({ forge, policy, askers }: WaitingPlan, user: Person): Promise<string | undefined> {
  if (policy.some((layer) => !layer.approvals.self) && askers.some((login) => sameLogin(login, user.login)))
    return 'You asked for this change, and the policy wants somebody else to approve it.';
  // The run's token may see a team, or a role, that this one cannot.
  const denied = await whyNot(forge, policy, user, 'approve');
  return denied?.unknown || policy.some((layer) => layer.approvals.teams.length > 0) ? undefined : denied?.why;
}

/** Comments on each plan as the token's owner, one at a time. */
export async function postApprovals(
  host: ForgeHost,
  user: Person,
  plans: WaitingPlan[],
  { note = '', signal, onProgress }: Pick<QueueSelection, 'note'> & ScanOptions,
): Promise<PostedApproval[]> {
  let stopped = false;
  let nextPost = 0;

  async function approve(one: WaitingPlan): Promise<Partial<PostedApproval>> {
    if (stopped || signal?.aborted) return { status: 'failed', message: 'It was not tried.' };
    const why = await objection(one, user);
    if (why) return { status: 'refused', message: why };
    if (one.approved_by.some((login) => sameLogin(login, user.login)))
      return { message: 'You had approved it before.' };
    await sleep(Math.max(nextPost - Date.now(), 0), undefined, { signal });
    nextPost = Date.now() + host.postIntervalMs;
    return { url: (await one.forge.post(one.issue, `/runner approve ${one.plan.id} ${note}`.trim())).url };
  }

  const posted: PostedApproval[] = [];
  for (const one of plans) {
    const { repository, plan, url } = one;
    const ended = await approve(one).catch((error) => {
      stopped = endsAccess(error);
      return { status: 'failed' as const, message: outcomeOf(error).summary };
    });
    posted.push({ repository, plan_id: plan.id, status: 'approved', url, ...ended });
    onProgress(`${posted.length} of ${plans.length}: ${repository}, ${ended.status ?? 'approved'}`);
  }
  return posted;
}
