import type { HookPoint } from '../config/task.ts';
import type { Provenance } from '../core/provenance.ts';
import { exitCode, type Reason, type Stage, type Status, type TreeName, type Usage } from '../core/result.ts';
import { clip } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';

export interface HookSession {
  session_id: string;
  task: string;
  stage: Stage;
}

/** The fields that every payload has. */
export interface RunStatus extends HookSession, Provenance {
  pr_url?: string;
  plan_id: string | null;
  status: Status | 'running';
}

export interface ToolUse {
  tool_id: string;
  operation: string;
  subject: string;
  cwd?: string;
  tree?: TreeName;
  input: unknown;
}

interface PayloadDetails extends Partial<ToolUse> {
  event: 'session_start' | 'session_end' | 'pre_tool_use' | 'post_tool_use' | 'session_event';
  error?: string | null;
  result_preview?: string;
  reported?: true;
  reason?: Reason;
  summary?: string;
  usage?: Usage;
  output?: unknown;
  record?: RunEvent;
}

export type Payload = { version: 1; ts: string } & RunStatus & PayloadDetails;

const MAX_STRING = 2000;
const MAX_LIST = 100;

function shorten(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return clip(value, MAX_STRING);
  return Array.isArray(value) ? value.slice(0, MAX_LIST) : value;
}

/** `output` stays whole, since a part of it would not fit its schema. */
export const shortened = (payload: Payload): Payload => ({
  ...JSON.parse(JSON.stringify(payload, shorten)),
  output: payload.output,
});

export const payloadOf = (details: PayloadDetails, run: RunStatus): Payload => ({
  version: 1,
  ts: new Date().toISOString(),
  ...details,
  ...run,
});

/** What each payload about a call says of it. */
export const callDetails = ({ tool_id, operation, subject, cwd, tree }: Omit<ToolUse, 'input'>) => {
  return { tool_id, operation, subject, cwd, tree };
};

/** The hook point, other than `on_event`, that an event fires. */
export function hookPointFor(event: RunEvent): { point: HookPoint; details: PayloadDetails } | undefined {
  switch (event.type) {
    case 'session_start':
      return { point: 'on_session_start', details: { event: 'session_start' } };
    case 'tool_call': {
      // The gate fires this point for the calls that it sees.
      const { reported } = event;
      return reported && { point: 'pre_tool_use', details: { event: 'pre_tool_use', ...callDetails(event), reported } };
    }
    case 'tool_result': {
      const { preview, ok, outcome, reported } = event;
      const result = { result_preview: preview, error: ok ? null : outcome, reported };
      return { point: 'post_tool_use', details: { event: 'post_tool_use', ...callDetails(event), ...result } };
    }
    case 'session_end': {
      const { reason, summary, usage, output } = event;
      const error = exitCode(event) === 0 ? null : summary;
      return { point: 'on_session_end', details: { event: 'session_end', error, reason, summary, usage, output } };
    }
    default:
      return undefined;
  }
}
