import { count } from '../core/wording.ts';
import type { EventOf, RunEvent } from '../events/event.ts';
import { cost, duration, oneLine, statusOf } from './format.ts';

function callOf({ agent, reported, tool_id, subject }: EventOf<'tool_call' | 'tool_result'>): string {
  return `${agent ? `[${agent}${reported ? ' reports' : ''}] ` : ''}${tool_id}${subject && ` ${oneLine(subject, 120)}`}`;
}

/** Checks that are meant to fail, where the change is a fix. */
const WITHOUT_CHANGE: Record<string, string> = { baseline: 'before the change', proof: 'with only the new tests' };

/** A check that is meant to fail has not gone wrong unless it could not run. */
export const wentWrong = ({ kind, exit_code, problem }: EventOf<'check'>): boolean =>
  exit_code !== 0 && (!(kind in WITHOUT_CHANGE) || problem !== undefined);

export function stepName({ kind, tree, command }: EventOf<'step_start' | 'check'>): string {
  const name = WITHOUT_CHANGE[kind] ?? (tree && tree !== 'workspace' ? `${kind} on a ${tree} tree` : kind);
  return `${name}: ${oneLine(command, 120)}`;
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'session_start':
      return `Starting ${event.stage} for ${event.task}`;
    case 'plan_loaded':
      return `Using plan ${event.plan_id}, revision ${event.revision}`;
    case 'plan_ready':
      return `Plan ${event.plan_id} is ready: ${oneLine(event.summary)}`;
    case 'approval': {
      const by = event.by.length > 0 ? ` by ${event.by.join(', ')}` : '';
      const trust = event.trust.length > 0 ? `, trusting ${event.trust.join(', ')}` : '';
      const notes = event.notes?.length ? `. Note: ${event.notes.join('; ')}` : '';
      return `Approved${by} (${event.via})${trust}${event.rule ? `: ${event.rule}` : ''}${notes}`;
    }
    case 'approval_refused':
      return `The approval by ${event.by} does not count: ${event.reason}`;
    case 'plan_edited':
      return `${event.by} edited plan ${event.plan_id}: ${event.fields.join(', ')}`;
    case 'thread':
      return `Opened ${event.thread_url}`;
    case 'rejection':
      return `${event.closed ? 'Rejected and closed' : 'Rejected'} by ${event.by}${event.feedback && `: ${event.feedback}`}`;
    case 'drift':
      return `The repository moved from ${event.from.slice(0, 12)} to ${event.to.slice(0, 12)} since the plan was made`;
    case 'sandbox':
      return `Sandbox: ${event.level}`;
    case 'model_selected':
      return `Model: ${event.model}`;
    case 'model_request':
      return event.text.trim() ? `  ${event.agent ?? 'model'}: ${oneLine(event.text)}` : undefined;
    case 'model_retry':
      return `  The model request failed (attempt ${event.attempt}); retrying in ${duration(event.wait_ms)}: ${event.error}`;
    case 'context_compacted':
      return `  Compacted the conversation at ${count(event.tokens, 'token')}`;
    case 'tool_call':
      return event.decision === 'deny'
        ? `  ✗ ${callOf(event)} → declined (${[event.rule, event.source].filter(Boolean).join(', ')}): ${event.reason}`
        : undefined;
    case 'tool_result':
      return `  ${event.ok ? '✓' : '✗'} ${callOf(event)} → ${event.outcome} (${duration(event.duration_ms)})`;
    case 'connection':
      if (event.repeats)
        return `  ✗ connection to ${event.host}:${event.port} → refused ${count(event.repeats, 'more time')}`;
      return event.allowed
        ? undefined
        : `  ✗ connection to ${event.host}:${event.port} → refused${event.reason ? `: ${event.reason}` : ''}`;
    case 'check': {
      const result = `exit ${event.exit_code} (${duration(event.duration_ms)})`;
      const mark = wentWrong(event) ? '✗' : event.kind in WITHOUT_CHANGE ? '·' : '✓';
      return `${mark} ${stepName(event)} → ${result}${event.problem ? `: ${event.problem}` : ''}`;
    }
    case 'patch': {
      const deleted = new Set(event.deleted);
      const files = event.files.map((file) => (deleted.has(file) ? `${file} (deleted)` : file));
      return `Changed ${count(files.length, 'file')}${files.length > 0 ? `: ${files.join(', ')}` : ''}`;
    }
    case 'published':
      return `Published ${event.commit.slice(0, 12)} to ${event.branch}${event.pr_url ? `: ${event.pr_url}` : ''}`;
    case 'warning':
      return `Warning: ${event.message}`;
    case 'session_end': {
      const { requests, cost_usd } = event.usage;
      const spent = requests > 0 ? `, ${count(requests, 'model request')}, cost ${cost(cost_usd)}` : '';
      return `Ended ${statusOf(event)} after ${duration(event.duration_ms)}${spent}`;
    }
    case 'step_start':
    case 'hook_delivery':
      return undefined;
  }
}

/** One line for each step that a person follows, safe to print. The model's steps are indented. */
export function progressLine(event: RunEvent): string | undefined {
  const line = describe(event);
  if (line === undefined) return undefined;
  // A warning's remedy comes last, so it must not be cut.
  return `${line.startsWith('  ') ? '  ' : ''}${oneLine(line, event.type === 'warning' ? 2000 : 400)}`;
}
