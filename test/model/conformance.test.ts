import { getEventListeners } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { converse, READ } from './setup.ts';

const DONE = { text: 'Done.' };

describe.each(['anthropic', 'openai', 'openai-compatible'])('%s', (provider) => {
  const start = (script, spec, options) => converse({ provider, ...spec }, script, options);

  describe('replies', () => {
    test('text and parallel calls arrive whole, and their results go back in order', async () => {
      const second = { tool: 'read_file', input: { path: 'é 😀.txt' } };
      const { step, messages, requests } = await start([{ text: 'Looking.', calls: [READ, second] }, DONE]);
      const { message, cut } = await step();
      expect(cut).toBeUndefined();
      expect(message.text).toBe('Looking.');
      expect(message.calls.map((call) => [call.name, JSON.parse(call.arguments)])).toEqual([
        ['read_file', READ.input],
        ['read_file', second.input],
      ]);
      messages.push({ role: 'user', text: 'Two turns are left.' });
      expect((await step()).message).toMatchObject({ text: 'Done.', calls: [] });
      expect(requests[1]).toMatchObject({ tools: ['read_file'], answers: ['result 0', 'result 1'] });
    });

    test('signed reasoning goes back untouched, also after a round trip through JSON', async () => {
      const turn = (thinking) => ({ thinking, text: 'Next.', calls: [READ] });
      const { step, messages, requests, events } = await start([turn('First thought'), turn('Second one'), DONE]);
      await step();
      await step();
      expect((await step({ messages: JSON.parse(JSON.stringify(messages)) })).kind).toBe('reply');
      expect(requests[2].text).toMatch(/First thought.*Second one/);
      expect(events).toEqual([]);
    });

    test("another model's reasoning is left out", async () => {
      const { step, messages, requests } = await start([DONE]);
      const raw = { model: 'other/model', value: [{ type: 'thinking', thinking: 'foreign' }] };
      messages.push(
        { role: 'assistant', text: '', calls: [{ id: 'c1', name: 'read_file', arguments: '{}' }], raw },
        { role: 'tool', answers: [{ id: 'c1', text: 'text', error: false }] },
      );
      expect((await step()).kind).toBe('reply');
      expect(requests[0].text).not.toContain('foreign');
    });

    test('calls are found whatever the finish reason', async () => {
      const { step } = await start([{ calls: [READ], finish: provider === 'anthropic' ? 'end_turn' : 'stop' }]);
      expect((await step()).message.calls).toHaveLength(1);
    });

    test.each([
      ['broken JSON', { tool: 'read_file', input: '{"path": "a' }],
      ['arguments that are no object', { tool: 'read_file', input: '["a"]' }],
      ['a name that no tool could have', { tool: 'functions.read file', input: '{}' }],
    ])('a call with %s reaches the caller as written and spoils no later request', async (_, call) => {
      const { step } = await start([{ thinking: 'Hm', calls: [call] }, DONE]);
      expect((await step()).message.calls).toMatchObject([{ name: call.tool, arguments: call.input }]);
      expect((await step()).kind).toBe('reply');
    });

    test('a call without arguments has an empty object', async () => {
      const { step } = await start([{ calls: [{ tool: 'read_file', input: '' }] }]);
      expect((await step()).message.calls[0].arguments).toBe('{}');
    });

    test.each([
      ['in a call', { calls: [READ, { tool: 'read_file', input: '{"pa' }] }],
      ['while reasoning', { thinking: 'On and on' }],
    ])('a reply cut off %s says so, and the conversation goes on', async (_, turn) => {
      const { step, events } = await start([{ ...turn, cut: true }, DONE]);
      expect((await step()).cut).toMatch(/output tokens/);
      expect((await step()).kind).toBe('reply');
      expect(events).toEqual([]);
    });

    test('an empty reply, an empty result and half an emoji can all be sent back', async () => {
      const { step, messages, requests } = await start([{}, { calls: [READ, READ] }, DONE]);
      await step();
      await step();
      messages.at(-1).answers[0].text = '';
      messages.at(-1).answers[1].text = 'half \ud83d, spelt \\ud83d';
      expect((await step()).kind).toBe('reply');
      expect(requests[2].answers).toEqual(['(empty)', 'half \ufffd, spelt \\ud83d']);
    });

    test('a request may offer no tools', async () => {
      const { step } = await start([DONE]);
      expect((await step({ tools: [], purpose: 'summary' })).kind).toBe('reply');
    });

    test('effort and the output cap are sent only when set', async () => {
      const plain = await start([DONE]);
      const tuned = await start([DONE], { effort: 'high', max_output_tokens: 777 });
      await Promise.all([plain.step(), tuned.step()]);
      expect(plain.requests[0].text).not.toContain('effort');
      expect(tuned.requests[0].text).toMatch(/effort":"high"/);
      expect(tuned.requests[0].text).toMatch(/"max_(output_)?tokens":777/);
    });
  });

  describe('usage', () => {
    const usage = { input: 1000, output: 50, cache_read: 700, cache_write: 200 };

    test('the input includes cached tokens, and each kind has its price', async () => {
      const price = { input: 10, output: 100, cache_read: 1, cache_write: 20 };
      const { step, model } = await start([{ ...DONE, usage }], { price });
      expect(await model.priced()).toBe(true);
      expect((await step()).usage).toEqual({
        requests: 1,
        input_tokens: 1000,
        output_tokens: 50,
        cache_read_tokens: 700,
        cache_write_tokens: 200,
        cost_usd: (100 * 10 + 700 * 1 + 200 * 20 + 50 * 100) / 1e6,
      });
    });

    test('an unknown price is null', async () => {
      const { step, model } = await start([DONE]);
      expect(await model.priced()).toBe(false);
      expect((await step()).usage.cost_usd).toBeNull();
    });

    test('tokens are estimated when the server counts none', async () => {
      const { step } = await start([{ text: 'x'.repeat(400), usage: null }]);
      const reply = await step({ system: 'y'.repeat(4000) });
      expect(reply.usage.input_tokens).toBeGreaterThan(1000);
      expect(reply.usage.output_tokens).toBeGreaterThan(100);
    });
  });

  describe('faults', () => {
    const half = { calls: [{ tool: 'read_file', input: { path: 'never.txt' } }] };

    test.each([
      ['429', { status: 429 }],
      ['500', { status: 500 }],
      ['529', { status: 529, error: { type: 'overloaded_error', message: 'Overloaded' } }],
      ["a gateway's HTML 502", { status: 502, body: '<h1>Bad gateway</h1>', headers: { 'content-type': 'text/html' } }],
      ['a reset', { ...half, fault: 'reset' }],
      ['a hang-up', { fault: 'hangup' }],
      ['an early end', { ...half, fault: 'eof' }],
      ['an event that is not JSON', { events: ['{"broken'] }],
      ['an error in the stream', { ...half, error: { type: 'api_error', message: 'Oops' } }],
      ['an error as the body of a 200', { status: 200, error: { code: 502, message: 'Model is down' } }],
    ])('%s is retried, and nothing of it is kept', async (_, fault) => {
      const { step, events, requests } = await start([fault, DONE]);
      expect((await step()).message).toMatchObject({ text: 'Done.', calls: [] });
      expect(events).toMatchObject([{ type: 'model_retry', attempt: 1 }]);
      expect(requests[1].text).toBe(requests[0].text);
    });

    test.each(['stall', 'silence'])('a %s is noticed and retried', async (fault) => {
      let seen = 0;
      const { step, events } = await start(() => (seen++ ? DONE : { ...half, fault }), {}, { stall_ms: 300 });
      expect((await step()).message).toMatchObject({ text: 'Done.', calls: [] });
      expect(events[0].error).toBe('nothing came for 0.3 s');
    });

    test('a kept connection that the server has closed is replaced without a wait', async () => {
      const { step, events } = await start([DONE, { fault: 'hangup' }, DONE]);
      await step();
      expect((await step()).kind).toBe('reply');
      expect(events).toEqual([]);
    });

    test('Retry-After is obeyed', async () => {
      const busy = (headers) => ({ status: 429, headers });
      const past = new Date(0).toUTCString();
      const waits = [
        { 'retry-after': '0.05' },
        { 'retry-after-ms': '20', 'retry-after': '9' },
        { 'retry-after': past },
      ];
      const { step, events } = await start([...waits.map(busy), DONE]);
      await step();
      expect(events.map((event) => event.wait_ms)).toEqual([50, 20, 0]);
    });

    test('a wait that would pass the deadline is not begun', async () => {
      const { step, events } = await start([{ status: 429, headers: { 'retry-after': '3600' } }]);
      expect((await step()).error).toMatch(/a wait of 3600 s would pass limits\.minutes: HTTP 429/);
      expect(events).toEqual([]);
    });

    test('an endless 500 ends in a failure', async () => {
      const { step, requests } = await start(() => ({ status: 500 }));
      expect(await step()).toEqual({ kind: 'failure', error: expect.stringMatching(/failed 7 times: HTTP 500/) });
      expect(requests).toHaveLength(7);
    });

    test('a server that is down is named', async () => {
      const { step, close } = await start([]);
      close();
      expect((await step()).error).toMatch(/at 127\.0\.0\.1:\d+ failed 7 times: .*ECONNREFUSED.*model\.base_url/);
    });

    const spent = { type: 'rate_limit_error', message: 'No', details: { error_code: 'enforced_spend_limit_reached' } };
    test.each([
      ['a bad key', { status: 401 }, /Check that MY_KEY/],
      ['a bad key in an array', { status: 400, body: [{ error: { message: 'API key not valid.' } }] }, /valid\. Check/],
      ['an exhausted quota', { status: 429, error: { code: 'insufficient_quota', message: 'No' } }, /out of credit/],
      ['a spending cap', { status: 429, error: spent }, /spending limit/],
      ['no credit, inside a 200', { error: { code: 402, message: 'Pay' } }, /Pay\. The account/],
      ['an unknown model', { status: 404 }, /model's name/],
      ['a model without tools', { status: 400, error: 'gemma does not support tools' }, /model that can call tools/],
      ['a bad request', { status: 400, error: { message: 'Unknown effort' } }, /HTTP 400: Unknown effort\./],
      ['a redirect', { status: 307, headers: { location: '/v2/messages' }, body: '' }, /never followed/],
      ['a web page', { status: 200, body: '<html>', headers: { 'content-type': 'text/html' } }, /got text\/html/],
    ])('%s is not retried', async (_, fault, advice) => {
      const { step, requests } = await start([fault, DONE], { api_key_env: 'MY_KEY' }, { env: { MY_KEY: 'k' } });
      expect(await step()).toEqual({ kind: 'failure', error: expect.stringMatching(advice) });
      expect(requests).toHaveLength(1);
    });

    test.each([
      { status: 400, error: { message: 'prompt is too long: 201000 tokens > 200000 maximum' } },
      { status: 400, error: { code: 'context_length_exceeded', message: 'Too much' } },
      { status: 400, error: { type: 'exceed_context_size_error', message: 'Too much' } },
      { status: 413 },
      { error: { code: 'context_length_exceeded', message: 'Too much' } },
    ])('an overflow is told apart: %j', async (fault) => {
      const { step } = await start([fault]);
      expect((await step()).kind).toBe('overflow');
    });

    test.each([
      ['before the headers', { fault: 'silence' }],
      ['in the stream', { ...half, fault: 'stall' }],
      ['between attempts', { status: 429, headers: { 'retry-after': '300' } }],
    ])('an abort %s rejects', async (_, turn) => {
      const controller = new AbortController();
      const { step, requests } = await start([turn]);
      const pending = step({ signal: controller.signal });
      await vi.waitFor(() => expect(requests).toHaveLength(1), 30_000);
      controller.abort();
      await expect(pending).rejects.toThrow(/abort/i);
      expect(requests).toHaveLength(1);
    });

    test('no listener stays on the signal', async () => {
      const { signal } = new AbortController();
      const { step } = await start([DONE, { status: 500 }, { fault: 'reset' }, DONE, { status: 401 }]);
      for (const kind of ['reply', 'reply', 'failure']) expect((await step({ signal })).kind).toBe(kind);
      expect(getEventListeners(signal, 'abort')).toEqual([]);
    });
  });
});
