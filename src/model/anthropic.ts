import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  OutputConfig,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  RefusalStopDetails,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import { parseOrNothing } from '../config/json.ts';
import { CACHED, type Completion, nonEmpty, OUTPUT_LIMIT, rawOf, sanitizeCall, type WireAdapter } from './adapter.ts';
import { messagesClient } from './clients/messages.ts';
import type { ModelEndpoint } from './endpoint.ts';
import { endedEarly, ModelError } from './error.ts';
import type { Message, ModelRequest, ToolCall } from './model.ts';
import { anthropicTokens } from './tokens.ts';

const MAX_OUTPUT_TOKENS = 32_000;

const CUT_REASONS: Record<string, string> = {
  max_tokens: OUTPUT_LIMIT,
  model_context_window_exceeded: 'it filled the context window',
  schema_enforcement_failed: "it did not fit the tool's schema",
};

/** Anthropic's Messages API. */
export const ask: WireAdapter = async (request, endpoint, transport) => {
  const client = await messagesClient(endpoint, transport);
  return read(await client.messages.create(transport.prepare(bodyOf(request, endpoint))));
};

function bodyOf({ system, tools, messages }: ModelRequest, endpoint: ModelEndpoint): MessageCreateParamsStreaming {
  const { name, effort, max_output_tokens = MAX_OUTPUT_TOKENS } = endpoint.spec;
  return {
    model: name,
    stream: true,
    max_tokens: max_output_tokens,
    ...(effort && { thinking: { type: 'adaptive' }, output_config: { effort } as OutputConfig }),
    system: [{ type: 'text', text: nonEmpty(system), ...CACHED }],
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters as Tool.InputSchema })),
    }),
    messages: turnsOf(messages, endpoint),
  };
}

function turnsOf(messages: readonly Message[], endpoint: ModelEndpoint): MessageParam[] {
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

function blocksOf(message: Message, endpoint: ModelEndpoint): ContentBlockParam[] {
  if (message.role === 'user') return [{ type: 'text', text: nonEmpty(message.text) }];
  if (message.role === 'tool') {
    return message.answers.map(({ id, text, error }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: nonEmpty(text),
      is_error: error,
    }));
  }
  const { text, calls } = message;
  const said = text.trim() || calls.length === 0 ? [{ type: 'text', text: nonEmpty(text) } as const] : [];
  return rawOf(message, endpoint) ?? [...said, ...calls.map(toolUse)];
}

function toolUse(call: ToolCall): ContentBlockParam {
  const { id, name, arguments: json } = sanitizeCall(call);
  return { type: 'tool_use', id, name, input: JSON.parse(json) };
}

/** A content block as it arrives. `json` gathers a call's arguments. */
type PartialBlock = ContentBlockParam & { json?: string };

async function read(events: AsyncIterable<RawMessageStreamEvent>): Promise<Completion> {
  const partials: PartialBlock[] = [];
  const counts: Record<string, number> = {};
  const count = (usage: object = {}): void => {
    for (const [name, value] of Object.entries(usage)) if (typeof value === 'number') counts[name] = value;
  };
  let stop: string | null = null;
  for await (const event of events) {
    if (event.type === 'message_start') count(event.message.usage);
    if (event.type === 'content_block_start') partials[event.index] = event.content_block as PartialBlock;
    if (event.type === 'content_block_delta') extend(partials[event.index], event.delta);
    if (event.type === 'message_delta') {
      count(event.usage);
      stop = event.delta.stop_reason ?? stop;
      if (stop === 'refusal') throw refusal(event.delta.stop_details);
    }
    // A gateway may give no stop reason.
    if (event.type === 'message_stop' && partials.length > 0 && partials.every(isWhole)) stop ??= 'end_turn';
  }
  if (!stop) throw endedEarly();
  return { ...contentOf(partials), tokens: anthropicTokens(counts), cut: CUT_REASONS[stop] };
}

const isWhole = ({ json }: PartialBlock): boolean => !json || parseOrNothing(json) !== undefined;

function refusal(details: RefusalStopDetails | null | undefined): ModelError {
  const { category, explanation } = details ?? {};
  return new ModelError(
    'refusal',
    `the model refused the request${category ? ` (${category})` : ''}${explanation ? `: ${explanation}` : ''}`,
  );
}

function extend(partial: PartialBlock | undefined, delta: RawContentBlockDelta): void {
  if (partial?.type === 'text' && delta.type === 'text_delta') partial.text += delta.text;
  if (partial?.type === 'thinking' && delta.type === 'thinking_delta') partial.thinking += delta.thinking;
  if (partial?.type === 'thinking' && delta.type === 'signature_delta') partial.signature = delta.signature;
  if (partial && delta.type === 'input_json_delta') partial.json = (partial.json ?? '') + delta.partial_json;
}

function contentOf(partials: PartialBlock[]): Pick<Completion, 'text' | 'calls' | 'raw'> {
  const texts: string[] = [];
  const calls: ToolCall[] = [];
  const raw = partials.flatMap(({ json, ...block }): object[] => {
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
