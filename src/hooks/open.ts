import type { Hook, HookPoint, Hooks } from '../config/task.ts';
import { fnmatch } from '../core/fnmatch.ts';
import type { Receipt } from '../core/result.ts';
import type { Emit, Listener, RunEvent } from '../events/event.ts';
import { matchesTool } from '../gate/aliases.ts';
import { createDispatcher } from './dispatch.ts';
import {
  type HookSession,
  hookPointFor,
  type Payload,
  payloadOf,
  type RunStatus,
  shortened,
  type ToolUse,
} from './payload.ts';
import { boundReceipts } from './receipts.ts';
import type { HookDelivery, HookOptions } from './sender.ts';

export interface HooksSetup extends HookOptions {
  hooks: Hooks;
  session: HookSession;
  emit: Emit;
  /** Cancels the run. Webhooks and `on_session_end` commands still go out. */
  signal?: AbortSignal;
}

export interface RunningHooks {
  listener: Listener;
  /** For a call that the gate allowed. Resolves to the reason of a veto, if there is one. */
  beforeTool(call: ToolUse): Promise<string | undefined>;
  /** Waits for the command hooks that a run waits for. */
  idle(): Promise<void>;
  /** After `session_end`: gives the webhooks `ms` to arrive, saves the rest, and resolves to the receipts. */
  drain(ms: number): Promise<Receipt[]>;
}

const SLACK_NOTICES = ['plan_ready', 'session_end'];

function matches(hook: Hook, { record, tool_id }: Payload): boolean {
  if (hook.matcher) return record ? fnmatch(hook.matcher, record.type) : !tool_id || matchesTool(hook.matcher, tool_id);
  const slack = hook.type === 'http' && hook.format === 'slack';
  return !(slack && record) || SLACK_NOTICES.includes(record.type);
}

export function openHooks(options: HooksSetup): RunningHooks {
  const { hooks, session, emit, redactor } = options;
  const { session_id, task, stage } = session;
  const run: RunStatus = redactor.value({ session_id, task, stage, plan_id: null, status: 'running' });
  const dispatcher = createDispatcher({ ...options, report });
  const receipts: Receipt[] = [];
  const warnings = new Map<Hook, string>();

  function report(point: HookPoint, hook: Hook, { receipt, duration_ms }: HookDelivery): void {
    if (hook.type === 'http') receipts.push(receipt);
    try {
      emit({ type: 'hook_delivery', kind: hook.type, duration_ms, ...receipt });
      if (receipt.delivered || warnings.has(hook)) return;
      const name = hook.type === 'http' ? receipt.url : hook.command;
      const next = hook.type === 'http' && !hook.blocking ? 'Its payloads are in undelivered.jsonl' : 'Check that hook';
      const message = redactor.text(`The ${point} hook ${name && `(${name}) `}failed: ${receipt.error}. ${next}.`);
      warnings.set(hook, message);
      emit({ type: 'warning', message });
    } catch {
      // A listener that throws stops the run at its next step. From here that would be an unhandled rejection.
    }
  }

  function notify(point: HookPoint, payload: Payload): void {
    for (const hook of hooks[point]) {
      if (!hook.blocking && matches(hook, payload)) void dispatcher.send(point, hook, shortened(payload));
    }
  }

  const isAboutHooks = (event: RunEvent): boolean =>
    event.type === 'hook_delivery' || (event.type === 'warning' && [...warnings.values()].includes(event.message));

  function listener(event: RunEvent): void {
    if (run.status !== 'running' || isAboutHooks(event)) return;
    if ('plan_id' in event && event.plan_id) run.plan_id = event.plan_id;
    if (event.type === 'session_end') run.status = event.status;
    const fired = hookPointFor(event);
    if (fired) notify(fired.point, payloadOf(fired.details, run));
    notify('on_event', payloadOf({ event: 'session_event', record: event }, run));
  }

  async function beforeTool({ tool_id, operation, subject, input }: ToolUse): Promise<string | undefined> {
    if (hooks.pre_tool_use.length === 0) return undefined;
    const payload = redactor.value(payloadOf({ event: 'pre_tool_use', tool_id, operation, subject, input }, run));
    // A guard gets the whole input: what it cannot see, it cannot refuse.
    for (const guard of hooks.pre_tool_use.filter((hook) => hook.blocking && matches(hook, payload))) {
      const { receipt, veto } = await dispatcher.send('pre_tool_use', guard, payload);
      if (veto) return `A hook refused this call: ${veto}`;
      if (!receipt.delivered) return `A hook that must allow this call failed: ${receipt.error}`;
    }
    notify('pre_tool_use', payload);
    await dispatcher.idle();
    return undefined;
  }

  return {
    listener,
    beforeTool,
    idle: dispatcher.idle,
    async drain(ms) {
      await dispatcher.drain(ms);
      return boundReceipts(receipts);
    },
  };
}
