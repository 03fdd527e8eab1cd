import type { Lease } from '../../approval/state.ts';
import { newLease } from '../session/lease.ts';
import type { Session } from '../session/session.ts';
import { advance } from '../session/state.ts';
import type { ApprovedPlan } from './admit.ts';

/** Uses the approval up. Of two runs that get this far, one goes on and the other ends as `used`. */
export async function claim(
  session: Session,
  admitted: ApprovedPlan,
  lease: Lease = newLease(session, 'act'),
): Promise<void> {
  const { state, plan, grant, now } = admitted;
  await advance(session, { type: 'claim', id: plan.id, lease, grant, resume: state.phase === 'stopped' });
  const { by, via, rule, trust } = grant;
  session.emit({ type: 'approval', plan_id: plan.id, by, via, rule, trust });
  if (now.commit !== plan.basis.commit) session.emit({ type: 'drift', from: plan.basis.commit, to: now.commit });
}
