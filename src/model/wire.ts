import { parseOrNothing } from '../config/json.ts';
import type { Usage } from '../core/result.ts';
import type { Endpoint } from './endpoint.ts';
import type { AssistantMessage, ModelRequest, ToolCall } from './model.ts';

/** The `fetch` that an SDK is given. It holds the key and ends the request when it must, so the SDK needs neither. */
export type Link = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type Tokens = Omit<Usage, 'requests' | 'cost_usd'>;

export interface Answer {
  text: string;
  calls: ToolCall[];
  /** What must be sent back in place of `text` and `calls`. */
  raw?: unknown;
  /** Absent when the server did not count. */
  tokens?: Tokens;
  cut?: string;
}

/** One wire protocol. It makes one attempt, and throws if that gives no whole reply. */
export type Adapter = (request: ModelRequest, endpoint: Endpoint, link: Link) => Promise<Answer>;

/** Leaves an SDK no key, log level or retry of its own. */
export const SDK_OPTIONS = { apiKey: 'unused', maxRetries: 0, logLevel: 'off' } as const;

export const CACHED = { cache_control: { type: 'ephemeral' } } as const;

export const OUTPUT_LIMIT = 'it reached the limit on output tokens';

/** The APIs refuse a message or a result with nothing in it. */
export const orEmpty = (text: string): string => (text.trim() ? text : '(empty)');

/** A call as the APIs accept it in the history. Sent back garbled, it would fail every later request. */
export function mended(call: ToolCall): ToolCall {
  const whole = call.arguments.trimStart().startsWith('{') && parseOrNothing(call.arguments) !== undefined;
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return { id: call.id, name, arguments: whole ? call.arguments : '{}' };
}

/** Opaque fields mean something only to the model that wrote them. */
export const rawOf = <T>({ raw }: AssistantMessage, { name }: Endpoint): T | undefined =>
  raw?.model === name ? (raw.value as T) : undefined;
