import type { Usage } from '../core/result.ts';

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, which may be broken. */
  arguments: string;
}

export interface ToolAnswer {
  id: string;
  text: string;
  error: boolean;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** Thinking blocks and signatures in their wire format, to be sent back untouched to the model that wrote them. */
  raw?: { model: string; value: unknown };
  /** The reply's `cut`, kept so that a replay does not run these calls either. */
  cut?: string;
}

/** Plain JSON. A `tool` message answers every call of the message before it, and a `user` message may follow it. */
export type Message = { role: 'user'; text: string } | AssistantMessage | { role: 'tool'; answers: ToolAnswer[] };

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  messages: readonly Message[];
  /** Which conversation this is, so that a replay can pick its turns. */
  purpose: 'turn' | 'summary';
  agent?: string;
  signal: AbortSignal;
  /** Epoch milliseconds after which no retry is worth waiting for. */
  deadline: number;
}

export type ModelReply =
  /** `cut` says why the reply ended early, in which case none of its calls may run. */
  | { kind: 'reply'; message: AssistantMessage; usage: Usage; cut?: string }
  | { kind: 'overflow'; error: string }
  /** Retries are spent or would not help. `error` names the cause and the next step. */
  | { kind: 'failure'; error: string };

export interface Model {
  /** `provider/name`. */
  name: string;
  /** The context window, in tokens. It may shrink once the price table has loaded. */
  readonly window: number;
  /** Whether `usage.cost_usd` will be known. It may load a price table, so ask only when it matters. */
  priced(): Promise<boolean>;
  /** Rejects only when `signal` aborts. */
  complete(request: ModelRequest): Promise<ModelReply>;
}
