import { openTrail } from '../audit/trail.ts';
import { outcomeOf, type Result } from '../core/result.ts';
import type { Subscriber } from '../events/stream.ts';
import type { RunContext } from './context.ts';

function auditTrail(file: string): Subscriber {
  const { listener, seal } = openTrail(file);
  async function flush(): Promise<Partial<Result>> {
    try {
      return { audit_path: file, audit_digest: seal() };
    } catch (error) {
      // A run that is not on record has failed, whatever it did.
      return { audit_path: file, ...outcomeOf(error) };
    }
  }
  return { listener, flush };
}

/** Every output of a stage's events, in the order in which they see them. */
export function subscribersOf({ folder, hooks, events, options }: RunContext): Subscriber[] {
  return [
    auditTrail(folder.audit),
    { listener: hooks.listener, flush: async (ms) => ({ webhooks: await hooks.drain(ms) }) },
    { listener: (event) => void events.push(event) },
    { listener: (event) => options.onEvent?.(event) },
  ];
}
