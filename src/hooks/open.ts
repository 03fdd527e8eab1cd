import { randomUUID } from 'node:crypto';
import { HOOK_POINTS, type Hook, type HookPoint, type Hooks } from '../config/task.ts';
import { fnmatch } from '../core/fnmatch.ts';
import type { Receipt } from '../core/result.ts';
import { count } from '../core/wording.ts';
import type { Emit, Listener, RunEvent } from '../events/event.ts';
import { provenanceFrom } from '../events/provenance.ts';
import { matchesTool } from '../gate/aliases.ts';
import type { HookMessage } from './attempt.ts';
import { createDispatcher } from './dispatch.ts';
import { hookKey, openOutbox, saveUndelivered } from './outbox.ts';
import {
  callDetails,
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
import { needsPerson } from './slack.ts';

export interface HooksSetup extends HookOptions {
  hooks: Hooks;
  session: HookSession;
  emit: Emit;
  /** The task publishes its changes, so they need no person until then. */
  publishes?: boolean;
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

/** `forPerson` is whether the payload is one that a Slack hook without a matcher sends. */
function matches(hook: Hook, { record, tool_id }: Payload, forPerson = true): boolean {
  if (hook.matcher) return record ? fnmatch(hook.matcher, record.type) : !tool_id || matchesTool(hook.matcher, tool_id);
  return hook.type !== 'http' || hook.format !== 'slack' || forPerson;
}

const newMessage = (payload: Payload): HookMessage => ({ id: `msg_${randomUUID()}`, payload });

export function openHooks(options: HooksSetup): RunningHooks {
  const { hooks, session, emit, redactor } = options;
  const { session_id, task, stage } = session;
  const run: RunStatus = redactor.value({ session_id, task, stage, plan_id: null, status: 'running' });
  const dispatcher = createDispatcher({ ...options, report });
  const receipts: Receipt[] = [];
  const warnings = new Map<Hook, string>();
  const outbox = openOutbox(options.dir);
  const facts = { hasResult: false, handsOver: false };

  function report(point: HookPoint, hook: Hook, { receipt, duration_ms }: HookDelivery): void {
    if (hook.type === 'http') receipts.push(receipt);
    outbox.done(receipt.id);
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

  function notify(point: HookPoint, payload: Payload, forPerson?: boolean): void {
    for (const hook of hooks[point].filter((one) => !one.blocking && matches(one, payload, forPerson))) {
      const message = newMessage(shortened(payload));
      if (hook.type === 'http') outbox.add({ ...message, hook: hookKey(point, hook) });
      void dispatcher.send(point, hook, message);
    }
  }

  /** Each keeps its id, by which a receiver knows one that it has had. */
  function sendUnsent(): void {
    const unsent = outbox.unsent();
    if (unsent.length === 0) return;
    const declared = HOOK_POINTS.flatMap((point) =>
      hooks[point].map((hook) => ({ point, hook, key: hookKey(point, hook) })),
    );
    for (const { hook: key, id, payload } of unsent) {
      const target = declared.find((one) => one.key === key && one.hook.type === 'http');
      if (target) void dispatcher.send(target.point, target.hook, { id, payload });
      else {
        const receipt = {
          id,
          event: payload.event,
          url: '',
          delivered: false,
          attempts: 0,
          error: 'its hook has changed',
        };
        saveUndelivered(options.dir, receipt, payload);
        receipts.push(receipt);
        outbox.done(id);
      }
    }
    const next = 'Each is sent now, or saved in undelivered.jsonl.';
    emit({
      type: 'warning',
      message: `An earlier run was killed with ${count(unsent.length, 'webhook')} queued. ${next}`,
    });
  }

  const isAboutHooks = (event: RunEvent): boolean =>
    event.type === 'hook_delivery' || (event.type === 'warning' && [...warnings.values()].includes(event.message));

  function listener(event: RunEvent): void {
    if (run.status !== 'running' || isAboutHooks(event)) return;
    if (event.type === 'session_start') {
      facts.handsOver = event.read_only ?? false;
      sendUnsent();
    }
    Object.assign(run, provenanceFrom(event, run));
    if (event.type === 'published') run.pr_url = event.pr_url;
    facts.hasResult ||= event.type === (options.publishes ? 'published' : 'patch');
    if ('plan_id' in event && event.plan_id) run.plan_id = event.plan_id;
    if (event.type === 'session_end') run.status = event.status;
    const fired = hookPointFor(event);
    const forPerson = needsPerson(event, facts);
    if (fired) notify(fired.point, payloadOf(fired.details, run), fired.point !== 'on_session_end' || forPerson);
    notify('on_event', payloadOf({ event: 'session_event', record: event }, run), forPerson);
  }

  async function beforeTool(call: ToolUse): Promise<string | undefined> {
    if (hooks.pre_tool_use.length === 0) return undefined;
    const payload = redactor.value(payloadOf({ event: 'pre_tool_use', ...callDetails(call), input: call.input }, run));
    // A guard gets the whole input: what it cannot see, it cannot refuse.
    for (const guard of hooks.pre_tool_use.filter((hook) => hook.blocking && matches(hook, payload))) {
      const { receipt, veto } = await dispatcher.send('pre_tool_use', guard, newMessage(payload));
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
