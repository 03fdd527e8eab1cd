import type { EventOf, RunEvent } from '../events/event.ts';
import { duration } from './format.ts';

/** A call with its decision, and its result if it ran to an end. */
export type ToolCallRecord = EventOf<'tool_call'> & { result?: EventOf<'tool_result'> };

/** Some providers reuse call ids from turn to turn, so a result belongs to the latest call with its id. */
export function callsIn(events: readonly RunEvent[]): ToolCallRecord[] {
  const calls: ToolCallRecord[] = [];
  const latest = new Map<string, ToolCallRecord>();
  for (const event of events) {
    if (event.type !== 'tool_call' && event.type !== 'tool_result') continue;
    const key = `${event.agent}/${event.call_id}`;
    if (event.type === 'tool_call') {
      const call = { ...event };
      calls.push(call);
      latest.set(key, call);
    } else {
      const call = latest.get(key);
      if (call) call.result = event;
    }
  }
  return calls;
}

export function outcomeOf({ decision, rule, source, reason, result }: ToolCallRecord): string {
  if (decision === 'deny') return `declined (${source ? `${rule}, ${source}` : rule}): ${reason}`;
  if (!result) return 'no result was recorded';
  return `${result.ok ? '' : 'failed: '}${result.outcome} (${duration(result.duration_ms)})`;
}
