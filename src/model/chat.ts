import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { ReasoningEffort } from 'openai/resources/shared';
import { CACHED, nonEmpty, rawOf, sanitizeCall, type WireAdapter } from './adapter.ts';
import { type ChatExtras, readChat } from './chat-stream.ts';
import { openAiClient } from './clients/openai.ts';
import type { ModelEndpoint } from './endpoint.ts';
import type { Message, ModelRequest } from './model.ts';

/** Chat Completions, as OpenAI-compatible servers implement it. */
export const ask: WireAdapter = async (request, endpoint, transport) => {
  // The SDK ends a stream in the same way whether or not `[DONE]` came, so that is watched for here.
  let tail = '';
  let done = false;
  async function* watched({ body }: Response): AsyncGenerator<Uint8Array> {
    for await (const bytes of body ?? []) {
      tail = tail.slice(-20) + Buffer.from(bytes).toString('latin1');
      done ||= /\ndata: ?\[DONE\]/.test(tail);
      yield bytes;
    }
  }
  const send: typeof fetch = (url, init) =>
    transport.fetch(url, init).then((reply) => new Response(watched(reply), reply));
  const { completions } = openAiClient(endpoint, { ...transport, fetch: send }).chat;
  return readChat(await completions.create(transport.prepare(bodyOf(request, endpoint))), () => done);
};

function bodyOf(
  { system, tools, messages }: ModelRequest,
  endpoint: ModelEndpoint,
): ChatCompletionCreateParamsStreaming {
  const { name, effort, max_output_tokens } = endpoint.spec;
  const { output_cap = 'max_tokens', refused_keywords, ask_to_cache } = endpoint.preset;
  return {
    model: name,
    stream: true,
    stream_options: { include_usage: true },
    [output_cap]: max_output_tokens,
    reasoning_effort: effort as ReasoningEffort | undefined,
    ...(ask_to_cache?.test(name) && CACHED),
    ...(tools.length > 0 && {
      tools: tools.map((tool) => ({ type: 'function', function: without(refused_keywords, tool) })),
    }),
    messages: [{ role: 'system', content: system }, ...messages.flatMap((message) => paramsOf(message, endpoint))],
  };
}

/** The keys of `properties` are the names of parameters, and stay whatever they are. */
function without<T>(keywords: string[] | undefined, schema: T, parent = ''): T {
  if (!keywords || schema?.constructor !== Object) return schema;
  const kept = Object.entries(schema).filter(([key]) => parent === 'properties' || !keywords.includes(key));
  const strip = (value: unknown, key: string): unknown =>
    Array.isArray(value) ? value.map((item) => without(keywords, item)) : without(keywords, value, key);
  return Object.fromEntries(kept.map(([key, value]) => [key, strip(value, key)])) as T;
}

function paramsOf(message: Message, endpoint: ModelEndpoint): ChatCompletionMessageParam[] {
  if (message.role === 'user') return [{ role: 'user', content: nonEmpty(message.text) }];
  if (message.role === 'tool') {
    return message.answers.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: nonEmpty(text) }));
  }
  const extras = rawOf<ChatExtras>(message, endpoint);
  if (message.calls.length === 0) return [{ ...extras?.message, role: 'assistant', content: nonEmpty(message.text) }];
  const tool_calls = message.calls
    .map(sanitizeCall)
    .map(({ id, ...call }, index) => ({ ...extras?.calls[index], id, type: 'function' as const, function: call }));
  return [{ ...extras?.message, role: 'assistant', content: message.text || null, tool_calls }];
}
