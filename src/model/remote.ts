import { setTimeout as sleep } from 'node:timers/promises';
import type { Emit } from '../events/event.ts';
import { CHARACTERS_PER_TOKEN, type Completion, type TokenCounts, type WireAdapter } from './adapter.ts';
import { explain } from './advice.ts';
import { attemptRequest } from './attempt.ts';
import type { ModelEndpoint } from './endpoint.ts';
import { ModelError } from './error.ts';
import { type Fallback, findFallback } from './fallbacks.ts';
import type { AssistantMessage, Model, ModelReply, ModelRequest } from './model.ts';
import type { ProviderPreset } from './presets.ts';
import { findPricing } from './price.ts';
import type { Pricing } from './price-table.ts';
import { nextWait, type RetryPolicy } from './retry.ts';

export const ADAPTERS: Record<ProviderPreset['wire'], () => Promise<{ ask: WireAdapter }>> = {
  anthropic: () => import('./anthropic.ts'),
  responses: () => import('./responses.ts'),
  chat: () => import('./chat.ts'),
};

/** A model behind an API. */
export async function openRemote(
  endpoint: ModelEndpoint,
  emit: Emit,
  retry: RetryPolicy,
  maxBytes: number,
): Promise<Model> {
  const { name, spec, preset } = endpoint;
  const { ask } = await ADAPTERS[preset.wire]();
  /** Opaque fields that the provider no longer accepts, as when a saved conversation goes on with a new prompt. */
  const refused = new WeakSet<object>();
  const fallbacks: Fallback[] = [];
  let pricing: Pricing | undefined;
  let lookup: Promise<Pricing | undefined> | undefined;

  async function priced(): Promise<boolean> {
    lookup ??= findPricing(endpoint);
    pricing = await lookup;
    return pricing !== undefined;
  }

  async function replyOf({ text, calls, raw, tokens, cut }: Completion, request: ModelRequest): Promise<ModelReply> {
    const message: AssistantMessage = { role: 'assistant', text, calls, ...(cut && { cut }) };
    const counted = tokens?.input_tokens ? tokens : estimate(request, message);
    if (raw) message.raw = { model: name, value: raw };
    await priced();
    const usage = { requests: 1, ...counted, cost_usd: pricing?.cost(counted) ?? null };
    return { kind: 'reply', message, usage, ...(cut && { cut }) };
  }

  async function complete(request: ModelRequest, attempt = 1, renewed = false): Promise<ModelReply> {
    const messages = request.messages.map((m) =>
      'raw' in m && m.raw && refused.has(m.raw) ? { ...m, raw: undefined } : m,
    );
    let sent = {};
    function prepare<Body extends object>(body: Body): Body {
      sent = fallbacks.reduce((changed, { apply }) => apply(changed), wellFormed(body) as Record<string, unknown>);
      return sent as Body;
    }
    const limits = { signal: request.signal, stall_ms: retry.stall_ms, maxBytes };
    const answer = await attemptRequest(endpoint, limits, (transport) =>
      ask({ ...request, messages }, endpoint, { ...transport, prepare }),
    );
    if (!(answer instanceof ModelError)) return replyOf(answer, request);
    if (answer.kind === 'overflow') return { kind: 'overflow', error: explain(answer, endpoint) };

    const opaque = messages.flatMap((message) => ('raw' in message && message.raw) || []);
    if (answer.kind === 'stale_reasoning' && opaque.length > 0) {
      for (const raw of opaque) refused.add(raw);
      emit({ type: 'warning', message: `${name} refused its own earlier reasoning, so it goes on without that.` });
      return complete(request, attempt, renewed);
    }
    const fallback = answer.kind === 'request' && findFallback(answer, sent);
    if (fallback) {
      fallbacks.push(fallback);
      emit({
        type: 'warning',
        message: `${name} refused the request, so it goes on ${fallback.effect}. ${answer.message}`,
      });
      return complete(request, attempt, renewed);
    }
    // A token may be revoked, or expire, before its time.
    if (answer.kind === 'key' && answer.body && endpoint.auth.discard && !renewed) {
      endpoint.auth.discard();
      return complete(request, attempt, true);
    }

    const wait_ms = nextWait(answer, attempt, retry);
    const giveUp = (retries: string): ModelReply => ({ kind: 'failure', error: explain(answer, endpoint, retries) });
    if (wait_ms === undefined) return giveUp(attempt > 1 ? ` ${attempt} times` : '');
    if (Date.now() + wait_ms >= request.deadline) {
      return giveUp(`, and a wait of ${Math.ceil(wait_ms / 1000)} s would pass limits.minutes`);
    }
    emit({ type: 'model_retry', attempt, wait_ms, error: answer.message });
    await sleep(wait_ms, undefined, { signal: request.signal });
    return complete(request, attempt + 1, renewed);
  }

  return {
    name,
    get window(): number {
      return spec.context_window ?? Math.min(preset.window, pricing?.window ?? preset.window);
    },
    priced,
    complete: (request) => complete(request),
  };
}

/** For a server that reports no usage, so that limits and compaction still work. */
function estimate({ system, tools, messages }: ModelRequest, reply: AssistantMessage): TokenCounts {
  const size = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  const input_tokens = size([system, tools, messages]);
  return { input_tokens, output_tokens: size(reply), cache_read_tokens: 0, cache_write_tokens: 0 };
}

/** Text cut between the halves of an emoji would make some APIs refuse this request and every later one. */
function wellFormed(body: object): object {
  const json = JSON.stringify(body);
  if (!json.includes('\\ud')) return body;
  return JSON.parse(json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, (_, slash) => slash ?? '\\ufffd'));
}
