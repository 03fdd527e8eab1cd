import type { State } from '../approval/state.ts';
import { digestOf } from '../core/digest.ts';
import type { Usage } from '../core/result.ts';
import { addUsage, NO_USAGE } from '../core/usage.ts';
import { count, grouped } from '../core/wording.ts';
import { cost } from '../report/format.ts';

const amount = ({ cost_usd, input_tokens, output_tokens }: Usage): string =>
  cost_usd === null ? `${grouped(input_tokens + output_tokens)} tokens` : cost(cost_usd);

/** A stored address is linked only if it cannot break out of the link. */
const link = (label: string, url = ''): string[] =>
  /^https?:\/\/[\w.:/~%-]+$/.test(url) ? [`[${label}](${url})`] : [];

/** What the change has cost since the last one was published, and the CI runs that made it. */
export function costsOf({ revisions, publication, spent }: State, thisRun?: string): string {
  const since = revisions.filter(({ revision }) => revision > (publication?.revision ?? 0));
  // An amended or edited revision repeats the planning of the one before it.
  const plannings = [
    ...new Map(since.flatMap(({ planner }) => (planner ? [[digestOf(planner), planner]] : []))).values(),
  ];
  const planning = plannings.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const parts = `${amount(planning)} for ${count(plannings.length, 'planning')}, and ${amount(spent)} after approval`;
  const runs = [
    ...plannings.flatMap(({ run }, at) => link(plannings.length > 1 ? `planning ${at + 1}` : 'planning', run)),
    ...link('publishing', thisRun),
  ];
  const total = `**Whole cost:** ${amount(addUsage(planning, spent))} (${parts}).`;
  return runs.length > 0 ? `${total} **Runs:** ${runs.join(', ')}.` : total;
}
