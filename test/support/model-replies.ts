// A scripted turn as each API streams it. Every function returns the events, of which the last one ends the reply.
import { createHash, randomUUID } from 'node:crypto';

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** Stands in for a signature or encrypted reasoning: it holds only for exactly this value. */
export const sign = (value) =>
  createHash('sha256')
    .update(JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner)))
    .digest('base64');

function anthropic({ text, calls, thinking, cut, finish, usage }, body) {
  const blocks = [];
  if (thinking) {
    const signature = sign([body.system, body.tools, body.messages, thinking]);
    const deltas = halves(thinking).map((part) => ({ type: 'thinking_delta', thinking: part }));
    if (text || calls.length > 0) deltas.push({ type: 'signature_delta', signature });
    blocks.push([{ type: 'thinking', thinking: '', signature: '' }, deltas]);
  }
  blocks.push([{ type: 'text', text: '' }, halves(text).map((part) => ({ type: 'text_delta', text: part }))]);
  for (const { id, name, json } of calls) {
    const deltas = halves(json).map((part) => ({ type: 'input_json_delta', partial_json: part }));
    blocks.push([{ type: 'tool_use', id, name, input: {} }, deltas]);
  }
  const counts = usage && {
    input_tokens: usage.input - usage.cache_read - usage.cache_write,
    cache_read_input_tokens: usage.cache_read || null,
    cache_creation_input_tokens: usage.cache_write || null,
    output_tokens: 1,
  };
  const stop_reason = finish ?? (cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn');
  return [
    {
      type: 'message_start',
      message: { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', content: [], usage: counts },
    },
    { type: 'ping' },
    ...blocks.flatMap(([content_block, deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage: usage && { output_tokens: usage.output } },
  ];
}

function responses({ text, calls, thinking, cut, usage }) {
  const output = calls.map(({ id, name, json }) => ({
    type: 'function_call',
    id: `fc_${id}`,
    call_id: id,
    name,
    arguments: json,
  }));
  if (text) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    output.unshift({ type: 'message', id: 'msg_1', role: 'assistant', phase: 'commentary', content });
  }
  if (thinking) {
    const summary = [{ type: 'summary_text', text: thinking }];
    output.unshift({ type: 'reasoning', id: 'rs_1', summary, encrypted_content: sign(summary) });
  }
  const status = cut ? 'incomplete' : 'completed';
  const counts = usage && {
    input_tokens: usage.input,
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    input_tokens_details: { cached_tokens: usage.cache_read, cache_write_tokens: usage.cache_write },
  };
  const incomplete_details = cut ? { reason: 'max_output_tokens' } : null;
  return [
    { type: 'response.created', response: { status: 'in_progress', output: [] } },
    ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    { type: `response.${status}`, response: { id: 'resp_1', status, incomplete_details, output: [], usage: counts } },
  ];
}

function chat({ text, calls, thinking, cut, finish, usage }, body) {
  const deltas = [
    { role: 'assistant', content: '' },
    ...(thinking ? halves(thinking).map((reasoning_content) => ({ reasoning_content })) : []),
    ...halves(text).map((content) => ({ content })),
    ...calls.flatMap(({ id, name, json }, index) => {
      const [head, tail] = halves(json);
      const signed = thinking && { extra_content: { google: { thought_signature: sign(thinking) } } };
      return [
        { tool_calls: [{ index, id, type: 'function', function: { name, arguments: head }, ...signed }] },
        { tool_calls: [{ index, function: { arguments: tail } }] },
      ];
    }),
  ];
  const counts = (body.stream_options?.include_usage ? usage : undefined) && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cache_read, cache_write_tokens: usage.cache_write },
  };
  const finish_reason = finish ?? (cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop');
  return [
    { choices: [] },
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }], usage: counts },
  ];
}

export const REPLIES = { anthropic, responses, chat };

/** What follows a whole reply. */
export const CLOSERS = { anthropic: [{ type: 'message_stop' }], responses: [], chat: ['[DONE]'] };

/** An error that arrives after the 200. */
export const LATE_ERRORS = {
  anthropic: (error) => ({ type: 'error', error }),
  responses: (error) => ({ type: 'response.failed', response: { status: 'failed', error } }),
  chat: (error) => ({ error }),
};
