import type { Transition } from '../approval/machine.ts';
import type { Lease } from '../approval/state.ts';
import { isOutcome, type Outcome, outcomeOf } from '../core/result.ts';
import type { Run } from './run.ts';

const RENEW_MS = 60_000;
const BETWEEN_PUSHES_MS = 20_000;
const LEASE_MS = 5 * RENEW_MS;

/** What another machine needs to go on after a kill. */
export type Checkpoint = Pick<Extract<Transition, { type: 'progress' }>, 'spent' | 'work'>;

export const newLease = ({ context, workspace, taskState }: Run, stage: Lease['stage'], ms = LEASE_MS): Lease => ({
  stage,
  holder: taskState.holder,
  worktree: workspace.worktree,
  until: new Date(context.now() + ms).toISOString(),
});

export interface LeaseRenewal {
  /** Renews now, unless that takes a push and the last was a moment ago. */
  renew(): Promise<void>;
  stop(): Promise<void>;
}

/** Renews the lease, with a checkpoint, until `stop`. `onLost` is called if another run has taken the task over. */
export function renewLease(
  run: Run,
  onLost: (outcome: Outcome) => void,
  checkpoint: () => Promise<Checkpoint>,
): LeaseRenewal {
  let last = 0;
  async function renew(): Promise<void> {
    last = Date.now();
    // Files can vanish under a snapshot while a command runs, and the lease matters more.
    const saved = await checkpoint().catch(() => undefined);
    const { until } = newLease(run, 'act');
    const renewed = await run.taskState.advance({ type: 'progress', until, ...saved }).catch(outcomeOf);
    if (!isOutcome(renewed)) return;
    if (renewed.reason === 'used') onLost(renewed);
    else run.context.emit({ type: 'warning', message: `Could not renew the claim on this task: ${renewed.summary}` });
  }
  let renewal = Promise.resolve();
  function enqueue(): Promise<void> {
    renewal = renewal.then(renew);
    return renewal;
  }
  const timer = setInterval(enqueue, RENEW_MS);
  return {
    renew: () => (run.taskState.store.shared && Date.now() - last < BETWEEN_PUSHES_MS ? renewal : enqueue()),
    async stop() {
      clearInterval(timer);
      await renewal;
    },
  };
}
