import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  OutputConfig,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import type { Endpoint } from './endpoint.ts';
import { endedEarly } from './fault.ts';
import type { Message, ModelRequest, ToolCall } from './model.ts';
import {
  type Adapter,
  type Answer,
  CACHED,
  mended,
  OUTPUT_LIMIT,
  orEmpty,
  rawOf,
  SDK_OPTIONS,
  type Tokens,
} from './wire.ts';

const MAX_OUTPUT_TOKENS = 32_000;

const CUTS: Record<string, string> = {
  max_tokens: OUTPUT_LIMIT,
  model_context_window_exceeded: 'it filled the context window',
  refusal: 'the provider declined to go on',
  schema_enforcement_failed: "it did not fit the tool's schema",
};

/** Anthropic's Messages API. */
export const ask: Adapter = async (request, endpoint, link) => {
  const baseURL = endpoint.url.href.replace(/\/v1\/?$/, '');
  // The base client, because the full one brings every other API of the SDK into the bundle.
  const client = new BaseAnthropic({ ...SDK_OPTIONS, baseURL, fetch: link, openTelemetry: false });
  const body = bodyOf(request, endpoint);
  return read(await client.post<AsyncIterable<RawMessageStreamEvent>>('/v1/messages', { body, stream: true }));
};

function bodyOf({ system, tools, messages }: ModelRequest, endpoint: Endpoint): MessageCreateParamsStreaming {
  const { name, effort, max_output_tokens = MAX_OUTPUT_TOKENS } = endpoint.spec;
  return {
    model: name,
    stream: true,
    max_tokens: max_output_tokens,
    ...(effort && { thinking: { type: 'adaptive' }, output_config: { effort } as OutputConfig }),
    system: [{ type: 'text', text: orEmpty(system), ...CACHED }],
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters as Tool.InputSchema })),
    }),
    messages: turnsOf(messages, endpoint),
  };
}

function turnsOf(messages: readonly Message[], endpoint: Endpoint): MessageParam[] {
  const turns: { role: 'user' | 'assistant'; content: ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    if (turns.at(-1)?.role !== role) turns.push({ role, content: [] });
    turns.at(-1)?.content.push(...blocksOf(message, endpoint));
  }
  // The cache looks back only 20 blocks from a marker, so the end of the previous request keeps one too.
  for (const { content } of turns.filter(({ role }) => role === 'user').slice(-2)) {
    Object.assign(content.at(-1) ?? {}, CACHED);
  }
  return turns;
}

function blocksOf(message: Message, endpoint: Endpoint): ContentBlockParam[] {
  if (message.role === 'user') return [{ type: 'text', text: orEmpty(message.text) }];
  if (message.role === 'tool') {
    return message.answers.map(({ id, text, error }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: orEmpty(text),
      is_error: error,
    }));
  }
  const { text, calls } = message;
  const said = text.trim() || calls.length === 0 ? [{ type: 'text', text: orEmpty(text) } as const] : [];
  return rawOf(message, endpoint) ?? [...said, ...calls.map(toolUse)];
}

function toolUse(call: ToolCall): ContentBlockParam {
  const { id, name, arguments: json } = mended(call);
  return { type: 'tool_use', id, name, input: JSON.parse(json) };
}

/** A content block as it arrives. `json` gathers a call's arguments. */
type Draft = ContentBlockParam & { json?: string };

async function read(events: AsyncIterable<RawMessageStreamEvent>): Promise<Answer> {
  const drafts: Draft[] = [];
  const counts: Record<string, number> = {};
  const count = (usage: object = {}): void => {
    for (const [name, value] of Object.entries(usage)) if (typeof value === 'number') counts[name] = value;
  };
  let stop: string | null = null;
  for await (const event of events) {
    if (event.type === 'message_start') count(event.message.usage);
    if (event.type === 'content_block_start') drafts[event.index] = event.content_block as Draft;
    if (event.type === 'content_block_delta') extend(drafts[event.index], event.delta);
    if (event.type === 'message_delta') {
      count(event.usage);
      stop = event.delta.stop_reason ?? stop;
    }
  }
  if (!stop) throw endedEarly();
  return { ...contentOf(drafts), tokens: tokensOf(counts), cut: CUTS[stop] };
}

function extend(draft: Draft | undefined, delta: RawContentBlockDelta): void {
  if (draft?.type === 'text' && delta.type === 'text_delta') draft.text += delta.text;
  if (draft?.type === 'thinking' && delta.type === 'thinking_delta') draft.thinking += delta.thinking;
  if (draft?.type === 'thinking' && delta.type === 'signature_delta') draft.signature = delta.signature;
  if (draft && delta.type === 'input_json_delta') draft.json = (draft.json ?? '') + delta.partial_json;
}

function contentOf(drafts: Draft[]): Pick<Answer, 'text' | 'calls' | 'raw'> {
  const texts: string[] = [];
  const calls: ToolCall[] = [];
  const raw = drafts.flatMap(({ json, ...block }): object[] => {
    // Neither blank text nor thinking that was cut off before its signature may be sent back.
    if (block.type === 'text' ? !block.text.trim() : block.type === 'thinking' && !block.signature) return [];
    if (block.type === 'text') texts.push(block.text);
    if (block.type !== 'tool_use') return [block];
    const call = { id: block.id, name: block.name, arguments: json || JSON.stringify(block.input ?? {}) };
    calls.push(call);
    return [{ ...block, ...toolUse(call) }];
  });
  return { text: texts.join('\n'), calls, raw: texts.length + calls.length > 0 ? raw : undefined };
}

/** Anthropic counts cached tokens apart from `input_tokens`. */
function tokensOf(counts: Record<string, number>): Tokens {
  const { input_tokens = 0, output_tokens = 0 } = counts;
  const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0 } = counts;
  return {
    input_tokens: input_tokens + read + written,
    output_tokens,
    cache_read_tokens: read,
    cache_write_tokens: written,
  };
}
