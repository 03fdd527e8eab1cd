import type { Provenance } from '../core/provenance.ts';
import type { EventOf, RunEvent } from './event.ts';

const union = (known: string[] = [], more: string[]): string[] => [...new Set([...known, ...more])];

/** Away from a thread, a plan names nobody, and whoever ran the planning asked for it. */
const askers = ({ type, requested_by = [] }: EventOf<'plan_ready' | 'plan_loaded'>, { actor }: Provenance): string[] =>
  requested_by.length === 0 && type === 'plan_ready' && actor ? [actor] : requested_by;

export const approversOf = ({ by, via, rule }: { by: string[]; via: string; rule?: string }): string[] =>
  via === 'standing' ? [`standing approval ${rule}`] : by;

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
        : { requested_by: askers(event, known), base_commit: event.base_commit };
    case 'approval':
      return { approved_by: approversOf(event) };
    case 'published':
      return event.approved_by ? { approved_by: event.approved_by } : {};
    case 'approval_refused':
      return { refused_approvers: union(known.refused_approvers, [event.by]) };
    default:
      return {};
  }
}
