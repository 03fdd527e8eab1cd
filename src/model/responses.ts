import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import { type Completion, nonEmpty, OUTPUT_LIMIT, rawOf, sanitizeCall, type WireAdapter } from './adapter.ts';
import { openAiClient } from './clients/openai.ts';
import type { ModelEndpoint } from './endpoint.ts';
import { endedEarly, serverError } from './error.ts';
import type { Message, ModelRequest, ToolCall } from './model.ts';
import { responsesTokens } from './tokens.ts';

/** Models that do not reason, and refuse to be asked for their reasoning. */
const WITHOUT_REASONING = /^gpt-[34]/;

/** OpenAI's Responses API, with nothing stored on the server. */
export const ask: WireAdapter = async (request, endpoint, transport) =>
  read(await openAiClient(endpoint, transport).responses.create(transport.prepare(bodyOf(request, endpoint))));

function bodyOf({ system, tools, messages }: ModelRequest, endpoint: ModelEndpoint): ResponseCreateParamsStreaming {
  const { name, effort, max_output_tokens } = endpoint.spec;
  return {
    model: name,
    stream: true,
    store: false,
    max_output_tokens,
    ...(!WITHOUT_REASONING.test(name) && { include: ['reasoning.encrypted_content'] }),
    ...(effort && { reasoning: { effort: effort as ReasoningEffort } }),
    // By default the API tries strict mode, which makes every optional parameter required.
    tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
    input: [{ role: 'system', content: system }, ...messages.flatMap((message) => itemsOf(message, endpoint))],
  };
}

function itemsOf(message: Message, endpoint: ModelEndpoint): ResponseInputItem[] {
  if (message.role === 'user') return [{ role: 'user', content: nonEmpty(message.text) }];
  if (message.role === 'tool') {
    return message.answers.map(({ id, text }) => ({
      type: 'function_call_output',
      call_id: id,
      output: nonEmpty(text),
    }));
  }
  const { text, calls } = message;
  const said = text || calls.length === 0 ? [{ role: 'assistant', content: nonEmpty(text) } as const] : [];
  return rawOf(message, endpoint) ?? [...said, ...calls.map(functionCall)];
}

function functionCall(call: ToolCall): ResponseInputItem {
  const { id, ...rest } = sanitizeCall(call);
  return { type: 'function_call', call_id: id, ...rest };
}

async function read(events: AsyncIterable<ResponseStreamEvent>): Promise<Completion> {
  const items: ResponseOutputItem[] = [];
  let response: Response | undefined;
  for await (const event of events) {
    if (event.type === 'error') throw serverError(event);
    if (event.type === 'response.failed') throw serverError(event.response.error);
    if (event.type === 'response.output_item.done') items.push(event.item);
    if (event.type === 'response.completed' || event.type === 'response.incomplete') response = event.response;
  }
  if (!response) throw endedEarly();
  const { usage, output } = response;
  return {
    ...contentOf(items.length > 0 ? items : (output ?? [])),
    tokens: responsesTokens(usage),
    cut: cutOf(response),
  };
}

function contentOf(items: ResponseOutputItem[]): Pick<Completion, 'text' | 'calls' | 'raw'> {
  const texts: string[] = [];
  const calls: ToolCall[] = [];
  // Reasoning may be sent back only with the item that it led to.
  const kept = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  const raw = kept.map((item) => {
    if (item.type === 'message') texts.push(...item.content.map((part) => ('text' in part ? part.text : part.refusal)));
    if (item.type !== 'function_call') return item;
    const call = { id: item.call_id, name: item.name, arguments: item.arguments || '{}' };
    calls.push(call);
    return { ...item, ...functionCall(call) };
  });
  return { text: texts.join('\n'), calls, raw: raw.length > 0 ? raw : undefined };
}

function cutOf({ status, incomplete_details }: Response): string | undefined {
  if (status !== 'incomplete') return undefined;
  const reason = incomplete_details?.reason ?? 'no reason given';
  return reason === 'max_output_tokens' ? OUTPUT_LIMIT : `the provider stopped it (${reason})`;
}
