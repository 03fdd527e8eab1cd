import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../plan/plan.ts';
import { diffOf, type PlanGroup, withoutPlaces } from './groups.ts';
import type { Queue } from './scan.ts';

type SharedTerms = 'task' | 'risks' | 'paths' | 'commands' | 'hosts' | 'tools' | 'beyond' | 'checks' | 'sandbox';

export interface ListedPlan extends Pick<Plan, 'summary' | 'requested_by' | 'expires'> {
  repository: string;
  url: string;
  plan_id: string;
  approved_by: string[];
  /** The same lines change, among other lines than the group's diff shows. */
  other_context: boolean;
}

export interface ListedGroup extends Pick<Plan, SharedTerms | 'publish'> {
  id: string;
  /** That of the first plan. Absent where the change is still to be written. */
  diff?: string;
  request?: string;
  plans: ListedPlan[];
}

/** What `--json` prints, and the other formats are made from. */
export interface QueueListing extends Omit<Queue, 'groups'> {
  version: 1;
  groups: ListedGroup[];
}

function listed({ id, plans }: PlanGroup): ListedGroup {
  const first = plans[0].plan;
  const { task, risks, paths, commands, hosts, tools, beyond, checks, sandbox, publish, request } = first;
  const diff = diffOf(first);
  return {
    ...{ id, task, risks, paths, commands, hosts, tools, beyond, checks, sandbox, publish },
    ...(diff ? { diff } : request && { request }),
    plans: plans.map(({ repository, url, plan, approved_by }) => ({
      repository,
      url,
      plan_id: plan.id,
      summary: plan.summary,
      requested_by: plan.requested_by,
      approved_by,
      expires: plan.expires,
      other_context: !isDeepStrictEqual(withoutPlaces(diffOf(plan) ?? ''), withoutPlaces(diff ?? '')),
    })),
  };
}

export const listingOf = (queue: Queue): QueueListing => ({ version: 1, ...queue, groups: queue.groups.map(listed) });
