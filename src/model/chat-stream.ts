import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { CompletionUsage } from 'openai/resources/completions';
import { parseOrNothing } from '../config/json.ts';
import { type Completion, OUTPUT_LIMIT } from './adapter.ts';
import { endedEarly, serverError } from './error.ts';
import type { ToolCall } from './model.ts';
import { tokensOf } from './openai-client.ts';

type ExtraFields = Record<string, unknown>;

/** The fields that a server added to its message and to each call, such as reasoning and thought signatures. */
export interface ChatExtras {
  message: ExtraFields;
  calls: ExtraFields[];
}

interface PartialCall extends ToolCall {
  index: number | undefined;
  extras: ExtraFields;
}

type ChatChunk = Partial<ChatCompletionChunk> & { x_groq?: { usage?: CompletionUsage } };

const CUT_REASONS: Record<string, string> = {
  length: OUTPUT_LIMIT,
  content_filter: "the provider's content filter stopped it",
};

/** Other strings beside `content` are labels that each chunk repeats, which their servers do not accept back. */
const STREAMED_TEXT = /reasoning|thinking|thought|signature/;

export async function readChat(chunks: AsyncIterable<ChatChunk>): Promise<Completion> {
  const partials: PartialCall[] = [];
  const message: ExtraFields = {};
  let text = '';
  let finish: string | undefined;
  let usage: CompletionUsage | undefined;
  for await (const chunk of chunks) {
    usage = chunk.usage ?? chunk.x_groq?.usage ?? usage;
    const choice = chunk.choices?.[0];
    finish = choice?.finish_reason || finish;
    if (finish === 'error') throw serverError(choice);
    const { content, refusal, tool_calls, ...others } = choice?.delta ?? {};
    text += content || refusal || '';
    for (const part of tool_calls ?? []) extendCall(partials, part);
    gather(message, others);
  }
  if (!finish) throw endedEarly();
  const extras: ChatExtras = { message, calls: partials.map((partial) => partial.extras) };
  return {
    text,
    calls: partials.map(callOf),
    raw: [message, ...extras.calls].some((fields) => Object.keys(fields).length > 0) ? extras : undefined,
    tokens: tokensOf({
      input: usage?.prompt_tokens,
      output: usage?.completion_tokens,
      total: usage?.total_tokens,
      details: usage?.prompt_tokens_details,
    }),
    cut: CUT_REASONS[finish],
  };
}

function extendCall(partials: PartialCall[], part: Partial<ChatCompletionChunk.Choice.Delta.ToolCall>): void {
  const { index, id, type: _, function: called, ...others } = part;
  let partial = partials.findLast((earlier) => index === undefined || earlier.index === index);
  // Some servers give no index, or the same to every call. There a name with a new id, or after whole
  // arguments, starts another call.
  if (!partial || (called?.name && partial.name && (id ? id !== partial.id : parseOrNothing(partial.arguments)))) {
    partial = { index, id: '', name: '', arguments: '', extras: {} };
    partials.push(partial);
  }
  partial.id ||= id ?? '';
  partial.name ||= called?.name ?? '';
  const json: unknown = called?.arguments ?? '';
  partial.arguments += typeof json === 'string' ? json : JSON.stringify(json);
  gather(partial.extras, others);
}

function callOf({ id, name, arguments: json }: PartialCall, position: number, all: PartialCall[]): ToolCall {
  const usable = id && all.findIndex((other) => other.id === id) === position;
  return { id: usable ? id : `call_${Math.random().toString(36).slice(2)}`, name, arguments: json || '{}' };
}

function gather(fields: ExtraFields, delta: object): void {
  for (const [name, value] of Object.entries(delta)) {
    if (typeof value === 'string' && STREAMED_TEXT.test(name)) fields[name] = `${fields[name] ?? ''}${value}`;
    else if (Array.isArray(value)) for (const item of value) fields[name] = append(fields[name], item);
    else if (typeof value === 'object' && value !== null) fields[name] = value;
  }
}

/** OpenRouter streams one block of reasoning as many items, and its signature holds only for the whole text. */
function append(list: unknown, item: ExtraFields): ExtraFields[] {
  const items: ExtraFields[] = Array.isArray(list) ? list : [];
  const last = items.at(-1);
  if (last?.type === 'reasoning.text' && item?.type === last.type && item.index === last.index) {
    last.text = `${last.text ?? ''}${item.text ?? ''}`;
    last.signature ||= item.signature;
  } else items.push(item);
  return items;
}
