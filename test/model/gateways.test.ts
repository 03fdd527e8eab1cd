import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addFragment, finishCalls } from '../../src/model/chat-calls.ts';
import { serverError } from '../../src/model/error.ts';
import { findFallback } from '../../src/model/fallbacks.ts';
import { converse, READ, TOOLS } from './setup.ts';

const DONE = { text: 'Done.' };
const CHAT = { provider: 'openai-compatible' };
const refuse = (message, status = 400) => ({ status, error: { message } });
const delta = (fields) => ({ choices: [{ delta: fields }] });

describe('a refused part of the request', () => {
  test.each([
    [CHAT, 'stream_options', "Unknown parameter: 'stream_options'."],
    [{ ...CHAT, effort: 'high' }, 'reasoning_effort', 'Unrecognized request argument supplied: reasoning_effort'],
    [{ ...CHAT, max_output_tokens: 9 }, 'max_tokens', "'max_tokens' is not supported. Use 'max_completion_tokens'."],
    [{ provider: 'azure' }, 'include', 'Encrypted content is not supported with this model.'],
    [{ provider: 'anthropic' }, 'cache_control', 'system.0.cache_control: Extra inputs are not permitted'],
  ])('%j goes on without %s, and says so once', async (spec, field, message) => {
    const script = ({ text }) => (text.includes(`"${field}"`) ? refuse(message) : DONE);
    const { step, requests, events } = await converse(spec, script);
    expect([await step(), await step()]).toMatchObject([{ kind: 'reply' }, { kind: 'reply' }]);
    expect(requests).toHaveLength(3);
    expect(events).toEqual([{ type: 'warning', message: expect.stringContaining(field) }]);
  });

  test.each([
    ['tools.0.strict: Extra inputs are not permitted', { store: false, tools: [{ name: 'a' }] }],
    ["Unknown parameter: 'store'.", { tools: [{ name: 'a', strict: false }] }],
    ['store must be true', undefined],
  ])('after %j the body is %j', (message, body) => {
    const sent = { store: false, tools: [{ name: 'a', strict: false }] };
    expect(findFallback(serverError({ message }, 400), sent)?.apply(sent)).toEqual(body);
  });

  test('a wrong value of a setting is still an error, and so is a refusal that stays', async () => {
    const wrong = await converse({ ...CHAT, effort: 'hihg' }, () =>
      refuse("Unsupported value: reasoning_effort 'hihg'"),
    );
    expect([(await wrong.step()).kind, wrong.requests.length]).toEqual(['failure', 1]);
    const stubborn = await converse(CHAT, () => refuse('stream_options', 422));
    expect([(await stubborn.step()).kind, stubborn.requests.length]).toEqual(['failure', 2]);
  });

  test.each([
    ['anthropic', 'tools.1.custom.input_schema.properties: Property keys should match pattern'],
    ['openai', "Invalid schema for function 'mcp__s__odd': array schema missing items."],
    ['gemini', 'GenerateContentRequest.tools[0].function_declarations[1].parameters: should be non-empty'],
  ])('an MCP tool that %s refuses is left out', async (provider, message) => {
    const tools = [...TOOLS, ...['odd', 'odder'].map((name) => ({ ...TOOLS[0], name: `mcp__s__${name}` }))];
    const { step, requests, events } = await converse({ provider }, [refuse(message), DONE]);
    expect((await step({ tools })).kind).toBe('reply');
    expect(requests[1].tools).toEqual(['read_file', 'mcp__s__odder']);
    expect(events[0].message).toContain('without the tool mcp__s__odd.');
  });

  test('a corrupted thought signature is dropped, and the call still counts as signed', async () => {
    const script = [{ thinking: 'Hm', calls: [READ] }, refuse('Corrupted thought signature.'), DONE];
    const { step, requests } = await converse({ provider: 'gemini' }, script);
    await step();
    expect((await step()).kind).toBe('reply');
    expect(requests.at(-1).text).not.toContain('Hm');
  });
});

describe('an unusual reply', () => {
  const call = { id: 'x', function: { name: 'read_file', arguments: '{}' } };
  const use = { type: 'tool_use', id: 'x', name: 'read_file', input: {} };
  const item = { type: 'function_call', call_id: 'x', ...call.function };

  test.each([
    ['[DONE] with no finish reason', 'openai-compatible', { events: [delta({ tool_calls: [call] })] }],
    [
      'message_stop with no stop reason',
      'anthropic',
      { events: [{ type: 'content_block_start', index: 0, content_block: use }] },
    ],
    ['no stream', 'openai-compatible', { status: 200, body: { choices: [{ message: { tool_calls: [call] } }] } }],
    ['no stream', 'anthropic', { status: 200, body: { content: [use], stop_reason: 'tool_use' } }],
    ['no stream', 'openai', { status: 200, body: { status: 'completed', error: null, output: [item] } }],
  ])('%s from %s gives the call', async (_, provider, turn) => {
    const { step, events } = await converse({ provider }, [turn]);
    expect((await step()).message.calls).toEqual([{ id: 'x', name: 'read_file', arguments: '{}' }]);
    expect(events).toEqual([]);
  });

  test('of content in parts, the text is kept', async () => {
    const parts = [
      [
        { type: 'thinking', thinking: [{ text: 'Hm' }] },
        { type: 'text', text: 'One ' },
      ],
      'two',
      [' three'],
    ];
    const { step } = await converse(CHAT, [{ events: parts.map((content) => delta({ content })) }]);
    expect((await step()).message.text).toBe('One two three');
  });

  test('calls that come one after another are put together, however their fragments are numbered', () => {
    const index = fc.option(fc.integer({ min: -1, max: 3 }));
    const streamed = fc.record({ path: fc.string(), at: fc.nat(20), indexes: fc.tuple(index, index) });
    fc.assert(
      fc.property(fc.array(streamed, { maxLength: 4 }), (all) => {
        const expected = all.map(({ path }, n) => ({ id: `c${n}`, name: 'read', arguments: JSON.stringify({ path }) }));
        const calls = [];
        for (const [n, { id, name, arguments: json }] of expected.entries()) {
          const { at, indexes } = all[n];
          addFragment(calls, { id, index: indexes[0], function: { name, arguments: json.slice(0, at) } });
          addFragment(calls, { index: indexes[1], function: { arguments: json.slice(at) } });
        }
        expect(finishCalls(calls)).toEqual(expected);
      }),
      { seed: 1 },
    );
  });
});

describe('an error', () => {
  test.each([
    [{ message: 'Input is too long for requested model.' }, 400, { kind: 'overflow' }],
    [
      { code: 'rate_limit_exceeded', message: 'Please try again in 1m2.5s.' },
      undefined,
      { kind: 'busy', wait_ms: 62_500 },
    ],
    [{ code: '429', message: 'Retry after 3 seconds' }, undefined, { kind: 'busy', wait_ms: 3000 }],
    [{ code: 'rate_limit_exceeded', message: 'Request too large' }, 413, { kind: 'overflow' }],
    [{ code: 'invalid_prompt', message: 'Flagged' }, undefined, { kind: 'refusal' }],
    [{ code: 'invalid_image', message: 'Bad' }, undefined, { kind: 'request' }],
  ])('%j with status %s is %j', (error, status, expected) => {
    expect(serverError({ error }, status)).toMatchObject(expected);
  });

  test('in a stream is waited for as long as it says, or is final', async () => {
    const limited = { error: { code: 'rate_limit_exceeded', message: 'Please try again in 25ms.' } };
    const { step, events } = await converse({ provider: 'openai' }, [
      limited,
      { error: { code: 'invalid_prompt', message: 'Flagged' } },
    ]);
    expect((await step()).error).toMatch(/Flagged\. .*Reword the task/);
    expect(events).toMatchObject([{ type: 'model_retry', wait_ms: 25 }]);
  });

  test("Anthropic's refusal is reported with its details", async () => {
    const stop_details = { type: 'refusal', category: 'cyber', explanation: 'It could cause harm.' };
    const events = [{ type: 'message_delta', delta: { stop_reason: 'refusal', stop_details } }];
    const { step } = await converse({ provider: 'anthropic' }, [{ events }]);
    expect((await step()).error).toMatch(/refused the request \(cyber\): It could cause harm\. /);
  });
});
