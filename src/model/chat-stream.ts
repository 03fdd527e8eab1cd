import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { CompletionUsage } from 'openai/resources/completions';
import { type Completion, OUTPUT_LIMIT } from './adapter.ts';
import { addFragment, finishCalls, hasWholeArguments, type PartialCall } from './chat-calls.ts';
import { endedEarly, serverError } from './error.ts';
import { chatTokens } from './tokens.ts';

type ExtraFields = Record<string, unknown>;

/** The fields that a server added to its message and to each call, such as reasoning and thought signatures. */
export interface ChatExtras {
  message: ExtraFields;
  calls: ExtraFields[];
}

type ChatChunk = Partial<ChatCompletionChunk> & { x_groq?: { usage?: CompletionUsage } };

const CUT_REASONS: Record<string, string> = {
  length: OUTPUT_LIMIT,
  content_filter: "the provider's content filter stopped it",
};

/** Other strings beside `content` are labels that each chunk repeats, which their servers do not accept back. */
const STREAMED_TEXT = /reasoning|thinking|thought|signature/;

export async function readChat(chunks: AsyncIterable<ChatChunk>, sawDone: () => boolean): Promise<Completion> {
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
    text += textOf(content) || refusal || '';
    for (const { index, id, type: _, function: called, ...extras } of tool_calls ?? []) {
      gather(addFragment(partials, { index, id, function: called }).extras, extras);
    }
    gather(message, others);
  }
  // A gateway may give no finish reason. It may also add `[DONE]` to a stream that was cut, so each call must be whole.
  const whole = partials.every((call) => hasWholeArguments(call) || (usage && !call.arguments));
  if (!finish && !(sawDone() && whole && (text || partials.length > 0))) throw endedEarly();
  const extras: ChatExtras = { message, calls: partials.map((partial) => partial.extras) };
  return {
    text,
    calls: finishCalls(partials),
    raw: [message, ...extras.calls].some((fields) => Object.keys(fields).length > 0) ? extras : undefined,
    tokens: chatTokens(usage),
    cut: CUT_REASONS[finish ?? ''],
  };
}

/** Content is a string, or a list of parts of which only the text is kept. */
function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).join('');
  const { type = 'text', text } = Object(content);
  return typeof text === 'string' && ['text', 'output_text'].includes(type) ? text : '';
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
