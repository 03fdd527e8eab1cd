import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../plan/plan.ts';
import { filesInPatch } from '../../plan/renderers/diff-files.ts';
import { type PlanGroup, patchLines } from './groups.ts';
import type { Queue } from './scan.ts';

export interface ListedPlan extends Pick<Plan, 'summary' | 'requested_by' | 'expires'> {
  repository: string;
  url: string;
  plan_id: string;
  /** Those whose comments say so, whether or not they count. */
  approved_by: string[];
  /** The same lines change, among other lines than the group's diff shows. */
  other_context: boolean;
}

type SharedRights = 'paths' | 'commands' | 'hosts' | 'tools' | 'setup' | 'setup_env' | 'services' | 'sandbox';
type SharedTerms = 'task' | 'request' | 'inputs' | 'risks' | 'checks' | 'proof' | 'publish' | 'target';

/** What its plans have in common, as the first one has it. */
export interface ListedGroup extends Pick<Plan, SharedRights | SharedTerms> {
  id: string;
  allows: string[];
  /** The diff is the whole change. Otherwise it is the work so far. */
  rehearsed: boolean;
  /** Absent where nothing is written yet, and null where it is too large for a plan. */
  diff?: string | null;
  /** Whether the checks have passed on the diff. */
  checked: boolean;
  plans: ListedPlan[];
}

/** What `--json` prints, and the other formats are made from. */
export interface QueueListing extends Omit<Queue, 'groups'> {
  version: 1;
  groups: ListedGroup[];
}

function diffOf({ work }: Plan): ListedGroup['diff'] {
  if (!work?.files.length) return undefined;
  return work.patch
    ? filesInPatch(work.patch)
        .map(({ text }) => text)
        .join('\n')
    : null;
}

function listed({ id, plans }: PlanGroup): ListedGroup {
  const first = plans[0].plan;
  const { task, request, inputs, risks, checks, proof, publish, target } = first;
  const { paths, commands, hosts, tools, setup, setup_env, services, sandbox } = first;
  const ran = first.rehearsal?.checks ?? [];
  const shown = patchLines(first);
  return {
    ...{ id, task, request, inputs, risks, checks, proof, publish, target },
    ...{ paths, commands, hosts, tools, setup, setup_env, services, sandbox },
    allows: first.allows ?? first.beyond,
    rehearsed: first.rehearsal !== undefined,
    diff: diffOf(first),
    checked: ran.length > 0 && ran.every(({ exit_code }) => exit_code === 0),
    plans: plans.map(({ repository, url, plan, approved_by }) => ({
      repository,
      url,
      plan_id: plan.id,
      summary: plan.amendment ? `Paused: ${plan.amendment.reason}` : plan.summary,
      requested_by: plan.requested_by,
      approved_by,
      expires: plan.expires,
      other_context: !isDeepStrictEqual(patchLines(plan), shown),
    })),
  };
}

export const listingOf = (queue: Queue): QueueListing => ({ version: 1, ...queue, groups: queue.groups.map(listed) });
