import { parseOrNothing } from '../config/json.ts';
import type { Usage } from '../core/result.ts';
import type { ModelEndpoint } from './endpoint.ts';
import type { AssistantMessage, ModelRequest, ToolCall } from './model.ts';

export type TokenCounts = Omit<Usage, 'requests' | 'cost_usd'>;

export interface Completion {
  text: string;
  calls: ToolCall[];
  /** What must be sent back in place of `text` and `calls`. */
  raw?: unknown;
  /** Absent when the server did not count. */
  tokens?: TokenCounts;
  cut?: string;
}

/** What an adapter needs for one attempt. */
export interface SdkTransport {
  /** For the SDK. It ends a stalled stream, and throws a `ModelError` for an error status. */
  fetch: typeof fetch;
  /** Sent in place of the SDK's own. They hold the credentials. */
  headers: Record<string, string>;
  /** The body as this server accepts it. */
  prepare<Body extends object>(body: Body): Body;
}

/** One wire protocol. It makes one attempt, and throws if that gives no complete reply. */
export type WireAdapter = (
  request: ModelRequest,
  endpoint: ModelEndpoint,
  transport: SdkTransport,
) => Promise<Completion>;

/** The runner does its own retries and logging. */
export const SDK_OPTIONS = { maxRetries: 0, logLevel: 'off' } as const;

/** For a server that does not count. */
export const CHARACTERS_PER_TOKEN = 4;

export const CACHED = { cache_control: { type: 'ephemeral' } } as const;

export const OUTPUT_LIMIT = 'it reached the limit on output tokens';

/** The APIs refuse a message or a result with nothing in it. */
export const nonEmpty = (text: string): string => (text.trim() ? text : '(empty)');

/** A call as the APIs accept it in the history. A malformed one would fail every later request. */
export function sanitizeCall(call: ToolCall): ToolCall {
  const whole = call.arguments.trimStart().startsWith('{') && parseOrNothing(call.arguments) !== undefined;
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return { id: call.id, name, arguments: whole ? call.arguments : '{}' };
}

/** Opaque fields mean something only to the model that wrote them. */
export const rawOf = <T>({ raw }: AssistantMessage, { name }: ModelEndpoint): T | undefined =>
  raw?.model === name ? (raw.value as T) : undefined;
