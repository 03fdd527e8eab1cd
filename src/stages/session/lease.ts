import type { Transition } from '../../approval/machine.ts';
import type { Lease } from '../../approval/state.ts';
import { messageOf, outcomeOf } from '../../core/result.ts';
import type { Project } from './project.ts';
import type { Session } from './session.ts';
import { advance } from './state.ts';

const RENEW_MS = 60_000;
const LEASE_MS = 5 * RENEW_MS;

export type Checkpoint = Pick<Extract<Transition, { type: 'progress' }>, 'spent' | 'work'>;

export const newLease = ({ holder, now, worktree }: Project, stage: Lease['stage']): Lease => ({
  stage,
  holder,
  worktree,
  until: new Date(now() + LEASE_MS).toISOString(),
});

/**
 * Renews the session's lease while `body` runs, saving a checkpoint each time, so that another machine can go on
 * after a kill. `lose` is called if another run has taken the task over.
 */
export async function renewing<Value>(
  session: Session,
  { lose, checkpoint }: { lose(error: unknown): void; checkpoint?(): Promise<Checkpoint> },
  body: () => Promise<Value>,
): Promise<Value> {
  async function renew(): Promise<void> {
    try {
      // Files can vanish under a snapshot while a command runs, and the lease matters more.
      const saved = await checkpoint?.().catch(() => undefined);
      await advance(session, { type: 'progress', until: newLease(session, 'act').until, ...saved });
    } catch (error) {
      if (outcomeOf(error).reason === 'used') throw error;
      session.emit({ type: 'warning', message: `Could not renew the claim on this task: ${messageOf(error)}` });
    }
  }
  let renewal = Promise.resolve();
  const timer = setInterval(() => {
    renewal = renewal.then(renew).catch(lose);
  }, RENEW_MS);
  try {
    return await body();
  } finally {
    clearInterval(timer);
    await renewal;
  }
}
