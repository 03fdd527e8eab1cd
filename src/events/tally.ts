import type { Provenance } from '../core/provenance.ts';
import type { Result } from '../core/result.ts';
import { addUsage, NO_USAGE } from '../core/usage.ts';
import type { RunEvent } from './event.ts';
import { provenanceFrom } from './provenance.ts';

type Tally = Provenance &
  Pick<
    Result,
    'plan_id' | 'model' | 'changed' | 'denied' | 'checks' | 'sandbox' | 'usage' | 'branch' | 'pr_url' | 'output'
  >;

function count(tally: Tally, event: RunEvent): Partial<Tally> {
  switch (event.type) {
    case 'plan_loaded':
    case 'plan_ready':
      return { plan_id: event.plan_id };
    case 'model_selected':
      return { model: event.model };
    case 'sandbox':
      return { sandbox: event.level };
    case 'model_request':
      return { usage: addUsage(tally.usage, event.usage) };
    case 'output':
      return { output: event.value };
    case 'patch':
      return { changed: event.files };
    case 'published':
      return { branch: event.branch, pr_url: event.pr_url };
    case 'tool_call': {
      const { decision, tool_id, subject, rule, source, reason } = event;
      return decision === 'deny' ? { denied: [...tally.denied, { tool_id, subject, rule, source, reason }] } : {};
    }
    case 'check': {
      const { kind, command, exit_code, output, problem } = event;
      const others = tally.checks.filter((check) => check.command !== command);
      const counts = kind === 'verify' || (kind === 'setup' && exit_code !== 0);
      if (counts) return { checks: [...others, { command, exit_code, output, ...(problem && { problem }) }] };
      return kind === 'setup' ? { checks: others } : {};
    }
    default:
      return {};
  }
}

/** The facts of a result come from the events, so that it cannot disagree with the audit trail. */
export function tallyOf(events: readonly RunEvent[]): Tally {
  const tally: Tally = { plan_id: undefined, changed: [], denied: [], checks: [], sandbox: 'none', usage: NO_USAGE };
  for (const event of events) Object.assign(tally, count(tally, event), provenanceFrom(event, tally));
  return tally;
}
