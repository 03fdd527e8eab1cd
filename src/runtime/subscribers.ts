import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, outcomeOf, type Result } from '../core/result.ts';
import type { Subscriber } from '../events/stream.ts';
import { traceSubscribers } from '../telemetry/subscriber.ts';
import type { Run } from './run.ts';
import { leaveTrailDigest } from './trail-link.ts';

function auditTrail(run: Run): Subscriber {
  const { trail, folder, emit } = run.context;
  async function flush(ms: number): Promise<Partial<Result>> {
    try {
      const audit_digest = trail.seal();
      const left = leaveTrailDigest(run, audit_digest).catch((error) => {
        emit({ type: 'warning', message: `The next stage will not be linked to this trail: ${messageOf(error)}` });
      });
      await Promise.race([left, sleep(ms, undefined, { ref: false })]);
      return { audit_path: folder.audit, audit_digest };
    } catch (error) {
      // A run that is not on record has failed, whatever it did.
      return { audit_path: folder.audit, ...outcomeOf(error) };
    }
  }
  return { listener: trail.listener, flush };
}

/** Every output of a stage's events, in the order in which they see them. */
export function subscribersOf(run: Run): Subscriber[] {
  const { hooks, events, options, spending, emit } = run.context;
  return [
    auditTrail(run),
    { listener: hooks.listener, flush: async (ms) => ({ webhooks: await hooks.drain(ms) }) },
    ...traceSubscribers(options.env, emit),
    ...(spending ? [spending] : []),
    { listener: (event) => void events.push(event) },
    { listener: (event) => options.onEvent?.(event) },
  ];
}
