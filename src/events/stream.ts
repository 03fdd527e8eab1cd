import type { Result } from '../core/result.ts';
import type { Emit, EventBody, Listener, RunEvent } from './event.ts';
import type { Redactor } from './redact.ts';

/** An output of the event stream, such as the audit trail or the hooks. */
export interface Subscriber {
  listener: Listener;
  /** After the last event: finishes within `ms`, and gives what the result should say of this output. */
  flush?(ms: number): Promise<Partial<Result>>;
}

export interface EventStream {
  emit: Emit;
  subscribe(subscriber: Subscriber): void;
  /** The last subscriber flushes first, so that an earlier one still records what that emits. */
  flush(ms: number): Promise<Partial<Result>>;
}

/** The one stream of a run. No listener sees an event before it is redacted, and all see the same order. */
export function createStream(redactor: Redactor): EventStream {
  const subscribers: Subscriber[] = [];
  const waiting: RunEvent[] = [];

  function emit(body: EventBody): void {
    // An event that a listener emits waits until every listener has seen the current one.
    if (waiting.push({ ...redactor.value(body), ts: new Date().toISOString() }) > 1) return;
    try {
      for (const event of waiting) for (const { listener } of subscribers) listener(event);
    } finally {
      waiting.length = 0;
    }
  }

  async function flush(ms: number): Promise<Partial<Result>> {
    const facts: Partial<Result> = {};
    for (const subscriber of subscribers.toReversed()) Object.assign(facts, await subscriber.flush?.(ms));
    return facts;
  }

  return { emit, flush, subscribe: (subscriber) => void subscribers.push(subscriber) };
}
