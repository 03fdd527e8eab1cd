import type { Emit, EventBody, Listener, RunEvent } from './event.ts';
import type { Redactor } from './redact.ts';

export interface EventStream {
  emit: Emit;
  listen(listener: Listener): void;
}

/** The one stream of a run. No listener sees an event before it is redacted, and all see the same order. */
export function createStream(redactor: Redactor): EventStream {
  const listeners: Listener[] = [];
  const waiting: RunEvent[] = [];

  function emit(body: EventBody): void {
    // An event that a listener emits waits until every listener has seen the current one.
    if (waiting.push({ ...redactor.value(body), ts: new Date().toISOString() }) > 1) return;
    try {
      for (const event of waiting) for (const listener of listeners) listener(event);
    } finally {
      waiting.length = 0;
    }
  }

  return { emit, listen: (listener) => void listeners.push(listener) };
}
