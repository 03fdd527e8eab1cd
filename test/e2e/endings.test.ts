import { expect, test } from 'vitest';
import { call, finish } from '../support/cli.ts';
import { change, example, FIX, hang, look, PLAN, RUN, shell, trail, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { read } from '../support/scratch.ts';

async function act(turns, options = {}, draft = {}) {
  const { root, approved, say, requests } = await example(options);
  await approved(draft);
  say(turns);
  return { ...(await stage(root, 'act')), root, requests: requests.slice(1) };
}

const times = (count, turn) => Array.from({ length: count }, (_, index) => turn(index));

test('a reply that only talks gets one reminder', async () => {
  const { requests, ...result } = await act([{ text: 'All done!' }, { text: 'Really.' }]);
  expect(result).toMatchObject({ code: 1, status: 'failed', reason: 'incomplete' });
  expect(requests).toHaveLength(2);
  expect(requests[1].text).toContain('Call a tool');
});

test('giving up is no success', async () => {
  const result = await act([...FIX, call('finish', { summary: 'Too hard', gave_up: true })]);
  expect(result).toMatchObject({ code: 1, reason: 'incomplete', changed: ['value.txt'] });
});

test('five declined calls in a row, or a declined act that changed nothing, is blocked', async () => {
  expect(await act(times(9, (n) => write(`${n}.txt`)))).toMatchObject({ reason: 'blocked', usage: { requests: 5 } });
  expect(await act([write('x.txt'), finish()], { task: { verify: [] } })).toMatchObject({ code: 1, reason: 'blocked' });
});

test('an act whose only edit failed is not green', async () => {
  expect(await act([look(), change('absent', 'fixed'), finish()], { task: { verify: [] } })).toMatchObject({
    code: 1,
    reason: 'incomplete',
  });
});

test('the same call with the same result is nudged at three and stopped at five', async () => {
  const { requests, ...result } = await act(times(9, () => look()));
  expect(result).toMatchObject({ code: 1, reason: 'stuck' });
  expect(requests.map((request) => request.text.includes('same call'))).toEqual([false, false, false, true, true]);
});

test('testing again after each new edit is not a loop', async () => {
  const edits = times(6, (n) => [write('value.txt', `try ${n}\n`), shell('bash check.sh')]).flat();
  expect((await act([look(), ...edits, write('value.txt', 'fixed\n'), finish()])).status).toBe('succeeded');
});

test('cut-off calls, broken arguments and unknown tools go back to the model', async () => {
  const turns = [
    look(),
    { ...write('value.txt', 'half'), cut: true },
    call('read_file', '{"path": "val'),
    call('read_file', {}),
    call('nope'),
  ];
  const { requests, status } = await act([...turns, change('broken', 'fixed'), finish()]);
  expect(status).toBe('succeeded');
  expect(requests.at(-1).text).toMatch(/cut off.*not valid JSON.*path.*no tool/s);
});

test.each([
  ['iterations', { iterations: 3 }],
  ['tokens', { tokens: 300 }],
  ['cost_usd', { cost_usd: 0.3 }],
])('limits.%s ends the act, names its key and keeps the work', async (key, limits) => {
  const options = { task: { model: { price: { input: 1000, output: 1000 } } }, policy: { limits } };
  const { requests, root, ...result } = await act([...FIX, look('other.txt'), finish()], options);
  expect(result).toMatchObject({ code: 1, reason: 'limit', changed: ['value.txt'] });
  expect(result.summary).toContain(`limits.${key}`);
  expect(requests).toHaveLength(3);
  expect(requests[2].text).toContain('nearly used up');
  expect(read(root, `${RUN}/changes.patch`)).toContain('+fixed');
});

test('limits.minutes ends a model that never answers', async () => {
  const { root, say } = await example({ task: { limits: { minutes: 0.02 } } });
  say(hang().turn);
  expect(await stage(root, 'plan')).toMatchObject({
    code: 1,
    reason: 'limit',
    summary: expect.stringContaining('limits.minutes'),
  });
});

test('calls past tool_calls_per_iteration do not run', async () => {
  const calls = [...look().calls, ...change('broken', 'fixed').calls, ...write('value.txt', 'too many').calls];
  const { requests, status } = await act([{ calls }, finish()], { task: { limits: { tool_calls_per_iteration: 2 } } });
  expect(status).toBe('succeeded');
  expect(requests[1].text).toContain('limits.tool_calls_per_iteration');
});

test('a cost limit with an unknown price is an error, and otherwise the cost is unknown', async () => {
  const { root, requests } = await example({ task: { limits: { cost_usd: 1 } } });
  expect(await stage(root, 'plan')).toMatchObject({ code: 2, summary: expect.stringContaining('price') });
  expect(requests).toEqual([]);
  expect((await act([...FIX, finish()])).usage.cost_usd).toBeNull();
});

test('a rate limit declines, and the audit trail names it', async () => {
  const result = await act([...FIX, look('other.txt'), finish()], { policy: { rate_limit: { per_minute: 2 } } });
  expect(result).toMatchObject({ status: 'succeeded', denied: [{ rule: 'rate_limit', subject: 'other.txt' }] });
});

test('a missing key does not use the approval up', async () => {
  const { root, say, fix } = await example({ task: { model: { api_key_env: 'MY_KEY' } } });
  const env = { MY_KEY: 'a-key-for-the-test' };
  say(PLAN);
  await stage(root, 'approve', [(await stage(root, 'plan', [], env)).plan_id]);
  expect(await stage(root, 'act')).toMatchObject({ code: 2, summary: expect.stringContaining('MY_KEY') });
  fix();
  expect((await stage(root, 'act', [], env)).status).toBe('succeeded');
});

test('150 calls cross several compactions with the plan intact', async () => {
  const big = Array.from({ length: 600 }, (_, n) => `line ${n} ${'x'.repeat(60)}`).join('\n');
  const task = { model: { context_window: 20_000 }, limits: { iterations: 700, tokens: 100_000_000 } };
  const { root, approved, say, requests } = await example({ task, files: { 'big.txt': big } });
  await approved({ findings: 'WORD FOR WORD' });
  let calls = 0;
  const turn = ({ tools, text }) => {
    say(turn);
    const usage = { input: Math.ceil(text.length / 4) };
    if (tools.length === 0) return { text: 'SUMMARY', usage };
    return {
      ...(calls < 150
        ? call('read_file', { path: 'big.txt', offset: ++calls, limit: 30 })
        : [...FIX, finish()][calls++ - 150]),
      usage,
    };
  };
  say(turn);
  expect((await stage(root, 'act')).status).toBe('succeeded');
  expect(trail(root).filter(({ type }) => type === 'context_compacted').length).toBeGreaterThan(3);
  expect(requests.slice(1).every(({ text }) => text.includes('WORD FOR WORD') && text.length < 80_000)).toBe(true);
});

test('an overflow compacts once, and a second is a failure', async () => {
  const overflow = {
    status: 400,
    error: { code: 'context_length_exceeded', message: 'maximum context length exceeded' },
  };
  const { requests, status } = await act([...FIX, overflow, { text: 'SUMMARY' }, finish()]);
  expect(status).toBe('succeeded');
  expect(requests.at(-1).text).toContain('SUMMARY');
  expect(await act([...FIX, overflow, { text: 'SUMMARY' }, overflow])).toMatchObject({ code: 1, reason: 'model' });
});
