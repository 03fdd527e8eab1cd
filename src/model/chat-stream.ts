import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { CompletionUsage } from 'openai/resources/completions';
import { parseOrNothing } from '../config/json.ts';
import { endedEarly, reported } from './fault.ts';
import type { ToolCall } from './model.ts';
import { tokensOf } from './openai-client.ts';
import { type Answer, OUTPUT_LIMIT } from './wire.ts';

type Fields = Record<string, unknown>;

/** The fields that a server added to its message and to each call, such as reasoning and thought signatures. */
export interface Extras {
  message: Fields;
  calls: Fields[];
}

interface Draft extends ToolCall {
  index: number | undefined;
  extras: Fields;
}

type Chunk = Partial<ChatCompletionChunk> & { x_groq?: { usage?: CompletionUsage } };

const CUTS: Record<string, string> = {
  length: OUTPUT_LIMIT,
  content_filter: "the provider's content filter stopped it",
};

/** Other strings beside `content` are labels that each chunk repeats, which their servers do not accept back. */
const STREAMED_TEXT = /reasoning|thinking|thought|signature/;

export async function readChat(chunks: AsyncIterable<Chunk>): Promise<Answer> {
  const drafts: Draft[] = [];
  const message: Fields = {};
  let text = '';
  let finish: string | undefined;
  let usage: CompletionUsage | undefined;
  for await (const chunk of chunks) {
    usage = chunk.usage ?? chunk.x_groq?.usage ?? usage;
    const choice = chunk.choices?.[0];
    finish = choice?.finish_reason || finish;
    if (finish === 'error') throw reported(choice);
    const { content, refusal, tool_calls, ...others } = choice?.delta ?? {};
    text += content || refusal || '';
    for (const part of tool_calls ?? []) extendCall(drafts, part);
    gather(message, others);
  }
  if (!finish) throw endedEarly();
  const extras: Extras = { message, calls: drafts.map((draft) => draft.extras) };
  return {
    text,
    calls: drafts.map(callOf),
    raw: [message, ...extras.calls].some((fields) => Object.keys(fields).length > 0) ? extras : undefined,
    tokens: tokensOf({
      input: usage?.prompt_tokens,
      output: usage?.completion_tokens,
      total: usage?.total_tokens,
      details: usage?.prompt_tokens_details,
    }),
    cut: CUTS[finish],
  };
}

function extendCall(drafts: Draft[], part: Partial<ChatCompletionChunk.Choice.Delta.ToolCall>): void {
  const { index, id, type: _, function: called, ...others } = part;
  let draft = drafts.findLast((earlier) => index === undefined || earlier.index === index);
  // Some servers give no index, or the same to every call. There a name with a new id, or after whole
  // arguments, starts another call.
  if (!draft || (called?.name && draft.name && (id ? id !== draft.id : parseOrNothing(draft.arguments)))) {
    draft = { index, id: '', name: '', arguments: '', extras: {} };
    drafts.push(draft);
  }
  draft.id ||= id ?? '';
  draft.name ||= called?.name ?? '';
  const json: unknown = called?.arguments ?? '';
  draft.arguments += typeof json === 'string' ? json : JSON.stringify(json);
  gather(draft.extras, others);
}

function callOf({ id, name, arguments: json }: Draft, position: number, all: Draft[]): ToolCall {
  const usable = id && all.findIndex((other) => other.id === id) === position;
  return { id: usable ? id : `call_${Math.random().toString(36).slice(2)}`, name, arguments: json || '{}' };
}

function gather(fields: Fields, delta: object): void {
  for (const [name, value] of Object.entries(delta)) {
    if (typeof value === 'string' && STREAMED_TEXT.test(name)) fields[name] = `${fields[name] ?? ''}${value}`;
    else if (Array.isArray(value)) for (const item of value) fields[name] = append(fields[name], item);
    else if (typeof value === 'object' && value !== null) fields[name] = value;
  }
}

/** OpenRouter streams one block of reasoning as many items, and its signature holds only for the whole text. */
function append(list: unknown, item: Fields): Fields[] {
  const items: Fields[] = Array.isArray(list) ? list : [];
  const last = items.at(-1);
  if (last?.type === 'reasoning.text' && item?.type === last.type && item.index === last.index) {
    last.text = `${last.text ?? ''}${item.text ?? ''}`;
    last.signature ||= item.signature;
  } else items.push(item);
  return items;
}
