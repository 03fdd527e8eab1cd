import { describe, expect, test } from 'vitest';
import { converse, READ } from './setup.ts';

const DONE = { text: 'Done.' };
const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const END = chunk({}, 'stop');
const part = (fields, name, json) => chunk({ tool_calls: [{ ...fields, function: { name, arguments: json } }] });

describe('Anthropic', () => {
  test('the cache is marked at the system prompt and where the last two requests end', async () => {
    const { step, requests } = await converse({ provider: 'anthropic' }, () => ({ calls: [READ, READ] }));
    for (let turn = 0; turn < 4; turn++) await step();
    const { system, messages } = requests[3].body;
    const marks = messages.map(({ content }) => content.map((block) => Number('cache_control' in block)).join(''));
    expect(system[0].cache_control).toEqual({ type: 'ephemeral' });
    expect(marks).toEqual(['0', '00', '00', '00', '01', '00', '01']);
    expect(requests[3].path).toBe('/v1/messages');
    expect(requests[3].headers['anthropic-version']).toMatch(/^\d{4}-/);
  });

  test('thinking that a new system prompt has made stale is dropped once, with a warning', async () => {
    const thought = { thinking: 'Hm', calls: [READ] };
    const { step, requests, events } = await converse({ provider: 'anthropic' }, [thought, thought, DONE]);
    await step();
    expect((await step({ system: 'Another prompt.' })).kind).toBe('reply');
    expect((await step({ system: 'Another prompt.' })).kind).toBe('reply');
    expect(requests.map(({ refused }) => Boolean(refused))).toEqual([false, true, false, false]);
    expect(events).toMatchObject([{ type: 'warning' }]);
  });

  test('a redacted block goes back as it came', async () => {
    const blocks = [
      { type: 'redacted_thinking', data: 'opaque' },
      { type: 'text', text: 'Hello' },
    ];
    const events = [
      ...blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
      { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
    ];
    const { step, requests } = await converse({ provider: 'anthropic' }, [{ events }, DONE]);
    await step();
    await step();
    expect(requests[1].body.messages[1].content).toEqual(blocks);
  });

  test.each(['schema_enforcement_failed', 'model_context_window_exceeded'])('%s is a cut', async (finish) => {
    const { step } = await converse({ provider: 'anthropic' }, [{ calls: [READ], finish }]);
    expect((await step()).cut).toBeTruthy();
  });
});

describe('Responses', () => {
  test.each([
    ['gpt-6-sol', ['reasoning.encrypted_content']],
    ['gpt-4.1', undefined],
  ])('%s is asked to include %j', async (name, include) => {
    const { step, requests } = await converse({ provider: 'openai', name }, [DONE]);
    await step();
    expect(requests[0].body.include).toEqual(include);
  });

  test('an error event is an error', async () => {
    const events = [{ type: 'error', code: 'insufficient_quota', message: 'Spent' }];
    const { step } = await converse({ provider: 'openai' }, [{ events }]);
    expect((await step()).error).toMatch(/Spent\. The account/);
  });
});

describe('Chat Completions', () => {
  const play = (events, provider = 'openai-compatible') => converse({ provider }, [{ events: [...events, END] }, DONE]);
  const [a, b] = ['{"path":"a"}', '{"path":"b"}'];

  test.each([
    ['without an index', [part({ id: 'x' }, 'one', a), part({ id: 'y' }, 'two', b)]],
    ['without an index or an id', [part({ id: '' }, 'one', a), part({ id: '' }, 'two', b)]],
    ['all at index 0', [part({ id: 'x', index: 0 }, 'one', a), part({ id: 'y', index: 0 }, 'two', b)]],
    ['sharing an id', [part({ id: 'x', index: 0 }, 'one', a), part({ id: 'x', index: 1 }, 'two', b)]],
    ['with objects as arguments', [part({ index: 0 }, 'one', { path: 'a' }), part({ index: 1 }, 'two', { path: 'b' })]],
    ['all at index 0, sharing an id', [part({ id: 'x', index: 0 }, 'one', a), part({ id: 'x', index: 0 }, 'two', b)]],
    [
      'with a new index on each fragment',
      [
        part({ id: 'x', index: 1 }, 'one', '{"path"'),
        part({ index: 2 }, null, ':"a"}'),
        part({ id: 'y', index: 3 }, 'two', ''),
        part({ index: 4 }, null, b),
      ],
    ],
    [
      'whose arguments all come at index 0',
      [
        part({ id: 'x', index: 0 }, 'one', ''),
        part({ index: 0 }, '', a),
        part({ id: 'y', index: 1 }, 'two', ''),
        part({ index: 0 }, '', b),
      ],
    ],
    [
      'told apart by id alone',
      [
        part({ id: 'x', index: null }, 'one', ''),
        part({ id: 'y', index: null }, 'two', ''),
        part({ id: 'x' }, null, a),
        part({ id: 'y' }, null, b),
      ],
    ],
    [
      'with the index as text, and the name last',
      [
        part({ id: 'x', index: '0' }, null, a),
        part({ index: 0 }, 'one', ''),
        part({ id: 'y', index: '1' }, null, b),
        part({ index: 1 }, 'two', ''),
      ],
    ],
    [
      'that are sent again whole',
      [
        part({ id: 'x', index: 0 }, 'one', a),
        part({ id: 'y', index: 1 }, 'two', b),
        part({ id: 'x', index: 0 }, 'one', a),
      ],
    ],
    [
      'interleaved, with the name repeated',
      [
        part({ id: 'x', index: 0 }, 'one', ''),
        part({ id: 'y', index: 1 }, 'two', '{"path"'),
        part({ index: 0 }, 'one', a),
        part({ id: 'y', index: 1 }, 'two', ':"b"}'),
      ],
    ],
  ])('calls %s stay apart', async (_, events) => {
    const { step } = await play(events);
    expect((await step()).message.calls).toMatchObject([
      { name: 'one', arguments: a },
      { name: 'two', arguments: b },
    ]);
    expect((await step()).kind).toBe('reply');
  });

  test("OpenRouter's reasoning details go back whole, and a chunk's labels do not", async () => {
    const detail = (fields) => chunk({ channel: 'analysis', reasoning_details: [fields] });
    const block = { type: 'reasoning.text', index: 0 };
    const sealed = { type: 'reasoning.encrypted', data: 'opaque' };
    const parts = [{ ...block, text: 'One ' }, { ...block, text: 'two' }, { ...block, signature: 'sig' }, sealed];
    const { step, requests } = await play([...parts.map(detail), chunk({ content: 'Hi' })], 'openrouter');
    await step();
    await step();
    expect(requests[1].body.messages[2]).toEqual({
      role: 'assistant',
      content: 'Hi',
      reasoning_details: [{ ...block, text: 'One two', signature: 'sig' }, sealed],
    });
  });

  test.each([
    ['anthropic/claude-sonnet-4.6', true],
    ['openai/gpt-5', false],
  ])('OpenRouter is asked to cache %s: %s', async (name, asked) => {
    const { step, requests } = await converse({ provider: 'openrouter', name }, [DONE]);
    await step();
    expect('cache_control' in requests[0].body).toBe(asked);
  });

  test("Groq's usage is found, and reasoning that only the total counts is output", async () => {
    const usage = { prompt_tokens: 30, completion_tokens: 5, total_tokens: 50 };
    const { step } = await play([{ choices: [], x_groq: { usage } }], 'groq');
    expect((await step()).usage).toMatchObject({ input_tokens: 30, output_tokens: 20 });
  });

  test.each([
    ['a call that Groq could not parse', { status: 400, error: { code: 'tool_use_failed', message: 'Failed' } }],
    ['a finish reason of error', { calls: [READ], finish: 'error' }],
    ['[DONE] after half a call', { events: [part({ id: 'x' }, 'one', '{"pa')] }],
    ['[DONE] after a name alone', { events: [part({ id: 'x' }, 'one', '')] }],
    ['[DONE] after nothing', { events: [chunk({ content: '' })] }],
    ['a whole call with no end at all', { events: [part({ id: 'x' }, 'one', a), END], fault: 'eof' }],
  ])('%s is asked for again', async (_, turn) => {
    const { step } = await converse({ provider: 'groq' }, [turn, DONE]);
    expect((await step()).message).toMatchObject({ text: 'Done.', calls: [] });
  });

  test('a local server is spared the bounds that break its grammar, but no parameter of that name', async () => {
    const schema = (bounds) => ({ properties: { maxLength: { anyOf: [{ type: 'string', ...bounds }] } } });
    const { step, requests } = await converse({ provider: 'openai-compatible' }, [DONE]);
    await step({ tools: [{ name: 'cut', description: '', parameters: schema({ maxLength: 20_000 }) }] });
    expect(requests[0].body.tools[0].function.parameters).toEqual(schema({}));
  });

  test('Gemini is spared the schema keywords that it refuses', async () => {
    const { step, requests } = await converse({ provider: 'gemini' }, [DONE]);
    await step();
    expect(requests[0].body.tools[0].function.parameters).toEqual({
      type: 'object',
      properties: { path: { type: 'string' } },
    });
  });
});
