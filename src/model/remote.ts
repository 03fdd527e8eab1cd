import { setTimeout as sleep } from 'node:timers/promises';
import type { Emit } from '../events/event.ts';
import type { Env } from '../os/env.ts';
import { explain } from './advice.ts';
import type { Endpoint } from './endpoint.ts';
import { exchange } from './exchange.ts';
import { Fault } from './fault.ts';
import type { AssistantMessage, Model, ModelRequest, Reply } from './model.ts';
import { openPost } from './post.ts';
import type { Preset } from './presets.ts';
import { findTariff, type Tariff } from './price.ts';
import { nextWait, type Patience } from './retry.ts';
import type { Adapter, Answer, Tokens } from './wire.ts';

export const ADAPTERS: Record<Preset['wire'], () => Promise<{ ask: Adapter }>> = {
  anthropic: () => import('./anthropic.ts'),
  responses: () => import('./responses.ts'),
  chat: () => import('./chat.ts'),
};

const CHARACTERS_PER_TOKEN = 4;

/** A model behind an API. */
export async function openRemote(endpoint: Endpoint, env: Env, emit: Emit, patience: Patience): Promise<Model> {
  const { name, spec, preset } = endpoint;
  const { ask } = await ADAPTERS[preset.wire]();
  const route = { endpoint, post: openPost(endpoint.url, env), stall_ms: patience.stall_ms };
  /** Opaque fields that the provider no longer accepts, as when a saved conversation goes on with a new prompt. */
  const refused = new WeakSet<object>();
  let tariff: Tariff | undefined;
  let lookup: Promise<Tariff | undefined> | undefined;

  async function priced(): Promise<boolean> {
    lookup ??= findTariff(endpoint);
    tariff = await lookup;
    return tariff !== undefined;
  }

  async function replyOf({ text, calls, raw, tokens, cut }: Answer, request: ModelRequest): Promise<Reply> {
    const message: AssistantMessage = { role: 'assistant', text, calls, ...(cut && { cut }) };
    const counted = tokens?.input_tokens ? tokens : estimate(request, message);
    if (raw) message.raw = { model: name, value: raw };
    await priced();
    const usage = { requests: 1, ...counted, cost_usd: tariff?.cost(counted) ?? null };
    return { kind: 'reply', message, usage, ...(cut && { cut }) };
  }

  async function complete(request: ModelRequest, attempt = 1): Promise<Reply> {
    const messages = request.messages.map((m) =>
      'raw' in m && m.raw && refused.has(m.raw) ? { ...m, raw: undefined } : m,
    );
    const answer = await exchange(route, request.signal, (link) => ask({ ...request, messages }, endpoint, link));
    if (!(answer instanceof Fault)) return replyOf(answer, request);
    if (answer.kind === 'overflow') return { kind: 'overflow', error: explain(answer, endpoint) };

    const opaque = messages.flatMap((message) => ('raw' in message && message.raw) || []);
    if (answer.kind === 'stale_reasoning' && opaque.length > 0) {
      for (const raw of opaque) refused.add(raw);
      emit({ type: 'warning', message: `${name} refused its own earlier reasoning, so it goes on without that.` });
      return complete(request, attempt);
    }

    const wait_ms = nextWait(answer, attempt, patience);
    const giveUp = (retries: string): Reply => ({ kind: 'failure', error: explain(answer, endpoint, retries) });
    if (wait_ms === undefined) return giveUp(attempt > 1 ? ` ${attempt} times` : '');
    if (Date.now() + wait_ms >= request.deadline) {
      return giveUp(`, and a wait of ${Math.ceil(wait_ms / 1000)} s would pass limits.minutes`);
    }
    emit({ type: 'model_retry', attempt, wait_ms, error: answer.message });
    await sleep(wait_ms, undefined, { signal: request.signal });
    return complete(request, attempt + 1);
  }

  return {
    name,
    get window(): number {
      return spec.context_window ?? Math.min(preset.window, tariff?.window ?? preset.window);
    },
    priced,
    complete: (request) => complete(request),
  };
}

/** For a server that reports no usage, so that limits and compaction still work. */
function estimate({ system, tools, messages }: ModelRequest, reply: AssistantMessage): Tokens {
  const size = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  const input_tokens = size([system, tools, messages]);
  return { input_tokens, output_tokens: size(reply), cache_read_tokens: 0, cache_write_tokens: 0 };
}
