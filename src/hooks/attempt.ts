import type { Payload } from './payload.ts';

/** One payload for one hook. Every attempt carries the same id. */
export interface HookMessage {
  id: string;
  payload: Payload;
}

/** The result of one attempt to send it. */
export interface HookAttempt {
  /** Why the hook did not take the message. */
  error?: string;
  /** Why a blocking hook that did take it refuses the call. */
  veto?: string;
  http_status?: number;
  /** Another try may help, after no less than this. */
  retry_ms?: number;
}

/** Never throws. */
export type Send = (message: HookMessage, signal: AbortSignal) => Promise<HookAttempt>;

export interface HookTransport {
  /** For receipts: a webhook's origin, and nothing for a command. */
  url: string;
  send: Send;
}
