import type { Provenance } from '../core/provenance.ts';
import type { RunEvent } from './event.ts';

const union = (known: string[] = [], more: string[]): string[] => [...new Set([...known, ...more])];

/** What an event adds to, or changes in, what is known of where a run is and who is behind it. */
export function provenanceFrom(event: RunEvent, known: Provenance): Provenance {
  switch (event.type) {
    case 'session_start':
      return { ...event.origin };
    case 'thread':
      return { thread: event.thread, thread_url: event.thread_url };
    case 'plan_loaded':
    case 'plan_ready':
      // A trail of version 0.1.0 has neither.
      return event.base_commit === undefined
        ? {}
        : { requested_by: event.requested_by, base_commit: event.base_commit };
    case 'approval':
      return { approved_by: event.via === 'standing' ? [`standing approval ${event.rule}`] : event.by };
    case 'approval_refused':
      return { refused_approvers: union(known.refused_approvers, [event.by]) };
    default:
      return {};
  }
}
