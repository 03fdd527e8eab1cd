import type { State } from '../approval/state.ts';
import { code, prose } from '../plan/markdown.ts';
import type { RunContext } from '../runtime/context.ts';
import { ciRunUrl } from '../runtime/origin.ts';
import type { ApprovedPatch, Pushed } from './branch.ts';
import { costsOf } from './costs.ts';

const MAX_REPORT = 60_000;

/** The pull request's body. */
export function descriptionOf(
  { thread, options }: RunContext,
  state: State,
  { plan, grant, audit_digest }: ApprovedPatch,
  { base }: Pushed,
): string {
  const { issue, own } = thread ?? {};
  const approver =
    grant.via === 'standing' ? `the standing approval ${code(grant.rule ?? '')}` : grant.by.map(code).join(', ');
  const planned = plan.basis.commit;
  const lead = [
    issue && `${own ? 'From' : 'Closes'} #${issue.id}.`,
    `Plan ${code(plan.id)}, approved by ${approver}.`,
    audit_digest && `Audit trail ${code(audit_digest)}.`,
    base && base !== planned && `It was made on ${code(planned.slice(0, 12))}, and the base has moved since.`,
    Object.keys(plan.basis.uncommitted).length > 0 && 'It was made beside uncommitted changes, which are not here.',
  ];
  const report = state.acted?.report?.slice(0, MAX_REPORT) ?? prose(plan.summary);
  return [lead.filter(Boolean).join(' '), costsOf(state, ciRunUrl(options.env)), report].join('\n\n');
}
