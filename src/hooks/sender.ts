import { setTimeout as sleep } from 'node:timers/promises';
import type { Hook } from '../config/task.ts';
import { messageOf, type Receipt } from '../core/result.ts';
import { clip } from '../core/wording.ts';
import type { Redactor } from '../events/redact.ts';
import type { Env } from '../os/env.ts';
import type { HookAttempt, HookMessage } from './attempt.ts';
import { commandTransport } from './command.ts';
import { bodyOf, httpTransport } from './http.ts';
import { saveUndelivered } from './outbox.ts';

export interface HookOptions {
  env: Env;
  /** Where commands run. */
  cwd: string;
  /** The run folder. */
  dir: string;
  redactor: Redactor;
}

export interface HookDelivery {
  receipt: Receipt;
  veto?: string;
  duration_ms: number;
}

/** Sends payloads to one hook, and never throws. */
export interface HookSender {
  /** Gives up once `signal` is aborted, and names the signal's reason as the cause. */
  deliver(message: HookMessage, signal: AbortSignal): Promise<HookDelivery>;
}

const BACKOFF_MS = [250, 1000];
const MAX_RETRY_AFTER_MS = 5000;
const MAX_REASON = 500;
const GONE = 410;

export function createSender(hook: Hook, { env, cwd, dir, redactor }: HookOptions): HookSender {
  const { url, send } = hook.type === 'http' ? httpTransport(hook, env) : commandTransport(hook, env, cwd);
  const brief = (text: string | undefined): string | undefined => text && clip(redactor.text(text), MAX_REASON);
  let previous: HookAttempt = {};

  async function sendWithRetries(
    message: HookMessage,
    signal: AbortSignal,
  ): Promise<HookAttempt & { attempts: number }> {
    if (previous.http_status === GONE) return { attempts: 0, error: 'the receiver is gone (HTTP 410)' };
    // A receiver that is down gets one try a message until it is back, so that it cannot use up the time for draining.
    const waits = hook.blocking || previous.error ? [] : BACKOFF_MS;
    let attempts = 0;
    while (!signal.aborted) {
      previous = await send(message, signal);
      const wait = waits[attempts++];
      if (previous.error && signal.aborted) break;
      if (previous.retry_ms === undefined || wait === undefined) return { ...previous, attempts };
      await sleep(Math.max(wait, Math.min(previous.retry_ms, MAX_RETRY_AFTER_MS)), null, { signal }).catch(() => {});
    }
    return { attempts, error: messageOf(signal.reason) };
  }

  return {
    async deliver({ id, payload }, signal) {
      const started = performance.now();
      const { attempts, http_status, error, veto } = await sendWithRetries({ id, payload }, signal);
      const receipt: Receipt = {
        id,
        event: payload.event,
        url: redactor.text(url),
        delivered: !error,
        attempts,
        http_status,
        error: brief(error),
      };
      if (error && hook.type === 'http' && !hook.blocking) saveUndelivered(dir, receipt, bodyOf(hook, payload));
      return { receipt, veto: brief(veto), duration_ms: Math.round(performance.now() - started) };
    },
  };
}
