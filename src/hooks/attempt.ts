import type { Payload } from './payload.ts';

/** One payload on its way to one hook. Every attempt carries the same id. */
export interface Message {
  id: string;
  payload: Payload;
}

/** What one try came to. */
export interface Attempt {
  /** Why the hook did not take the message. */
  error?: string;
  /** Why a blocking hook that did take it refuses the call. */
  veto?: string;
  http_status?: number;
  /** Another try may help, after no less than this. */
  retry_ms?: number;
}

/** Never throws. */
export type Send = (message: Message, signal: AbortSignal) => Promise<Attempt>;

export interface Sender {
  /** For receipts: a webhook's origin, and nothing for a command. */
  url: string;
  send: Send;
}
