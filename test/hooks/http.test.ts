import { Webhook } from 'standardwebhooks';
import { describe, expect, test, vi } from 'vitest';
import { never, startDownReceiver, startReceiver } from './receiver.ts';
import { CALL, jsonLines, startSession } from './session.ts';

const KEY = Buffer.from('a signing key of thirty-two byte').toString('base64');

test('each hook point posts its payload, with where the run stands', async () => {
  const { url, requests } = await startReceiver();
  const hook = [{ url }];
  const run = startSession({ on_session_start: hook, pre_tool_use: hook, post_tool_use: hook, on_session_end: hook });
  run.emit({ type: 'plan_loaded', plan_id: 'p1', revision: 1 });
  await run.beforeTool(CALL);
  run.result({ preview: 'x'.repeat(5000) });
  const receipts = await run.end({ status: 'failed', reason: 'verify', summary: 'Red.' });

  const bodies = Object.fromEntries(requests.map(({ body }) => [body.event, body]));
  const running = { version: 1, session_id: 's1', task: 'fix', stage: 'act', plan_id: 'p1', status: 'running' };
  expect(bodies).toMatchObject({
    session_start: { ...running, plan_id: null },
    pre_tool_use: { ...running, ...CALL },
    post_tool_use: { ...running, tool_id: 'shell_exec', operation: 'set', error: null },
    session_end: { ...running, status: 'failed', reason: 'verify', error: 'Red.' },
  });
  expect(bodies.post_tool_use.result_preview).toHaveLength(2000);
  expect(receipts).toEqual(Array(4).fill(expect.objectContaining({ url, delivered: true, attempts: 1 })));
  expect(run.of('hook_delivery')).toHaveLength(4);
});

test.each([
  [`whsec_${KEY}`, undefined],
  [KEY, undefined],
  ['not base64!', { format: 'raw' }],
])('a failed delivery is retried under the same id, signed with %s', async (secret, options) => {
  const { url, requests } = await startReceiver((_, number) => ({ status: number === 1 ? 503 : 204 }));
  const hook = { url: '${URL}/in', secret_env: 'KEY', headers: { Authorization: 'Bearer ${TOKEN}' } };
  const run = startSession({ on_session_end: [hook] }, { env: { URL: url, KEY: secret, TOKEN: 'abc' } });
  const [receipt] = await run.end({ summary: 'Café.' });

  expect(receipt).toMatchObject({ delivered: true, attempts: 2, http_status: 204, url });
  expect(requests).toHaveLength(2);
  for (const { raw, headers } of requests) {
    expect(headers).toMatchObject({ 'webhook-id': receipt.id, authorization: 'Bearer abc' });
    expect(new Webhook(secret, options).verify(raw, headers)).toMatchObject({ error: null, summary: 'Café.' });
  }
  expect(run.of('warning')).toEqual([]);
});

describe('nothing is lost silently', () => {
  test('when the receiver is down: payloads are saved, without the URL or headers', async () => {
    const { url } = await startDownReceiver();
    const run = startSession({ on_event: [{ url: `${url}/private-path`, headers: { 'x-key': 'private-header' } }] });
    run.result();
    const receipts = await run.end();

    expect(receipts.map(({ delivered, attempts }) => [delivered, attempts])).toEqual([3, 1, 1].map((n) => [false, n]));
    const saved = jsonLines(run.file('undelivered.jsonl'));
    expect(saved.map(({ id }) => id)).toEqual(receipts.map(({ id }) => id));
    expect(saved.map(({ body }) => body.record.type)).toEqual(['session_start', 'tool_result', 'session_end']);
    expect(run.of('warning')).toHaveLength(1);
    expect(JSON.stringify([saved, receipts, run.of('warning')])).not.toContain('private');
  });

  test('when it never answers: the run does not wait, and the drain ends at its deadline', async () => {
    const { url } = await startReceiver(never);
    const run = startSession({ on_event: [{ url, timeout: 600 }], pre_tool_use: [{ url, timeout: 600 }] });
    expect(await run.beforeTool(CALL)).toBeUndefined();
    const receipts = await run.end({}, 200);
    expect(receipts).toEqual(
      Array(3).fill(expect.objectContaining({ delivered: false, error: 'the run ended first' })),
    );
    expect(jsonLines(run.file('undelivered.jsonl'))).toHaveLength(3);
  });

  test('when a cancellation cuts a long drain short', async () => {
    const cancel = new AbortController();
    const { url } = await startReceiver(() => never(cancel.abort()));
    const run = startSession({ on_session_end: [{ url, timeout: 600 }] }, { signal: cancel.signal });
    expect(await run.end({}, 600_000)).toMatchObject([{ delivered: false, attempts: 1 }]);
  });

  test('when the queue overflows: the receipts stay few and count the rest', async () => {
    const { url } = await startReceiver(never);
    const run = startSession({ post_tool_use: [{ url }] });
    for (let call = 0; call < 1005; call++) run.result();
    const receipts = await run.end({}, 0);

    const saved = jsonLines(run.file('undelivered.jsonl'));
    expect(saved).toHaveLength(1005);
    expect(saved.filter(({ error }) => error === 'the queue was full')).toHaveLength(5);
    expect(receipts).toHaveLength(100);
    expect(receipts.at(-1)).toMatchObject({ delivered: false, error: '906 of them were not delivered' });
  });

  test.each([
    [{ url: '${UNSET}' }, /UNSET/],
    [{ url: 'private-nonsense' }, /not an http/],
    [{ secret_env: 'UNSET' }, /UNSET is not set/],
    [{ headers: { key: 'private\nvalue' } }, /key header/],
  ])('when the hook is set up wrongly: %j', async (fields, error) => {
    const { url, requests } = await startReceiver();
    const run = startSession({ on_session_end: [{ url, ...fields }] });
    expect(await run.end()).toMatchObject([{ delivered: false, error: expect.stringMatching(error) }]);
    expect(run.file('undelivered.jsonl')).not.toContain('private');
    expect(requests).toEqual([]);
  });
});

test.each([
  [307, 2],
  [404, 2],
  [410, 1],
])('HTTP %i is neither retried nor followed', async (status, sent) => {
  const { url, requests } = await startReceiver(() => ({ status, headers: { location: '/elsewhere' } }));
  const receipts = await startSession({ on_event: [{ url }] }).end();
  expect(receipts.map(({ delivered }) => delivered)).toEqual([false, false]);
  expect(requests.map(({ path }) => path)).toEqual(Array(sent).fill('/'));
});

test('a stuck receiver holds up no other', async () => {
  const [stuck, fine] = [await startReceiver(never), await startReceiver()];
  const run = startSession({ on_event: [{ url: stuck.url, timeout: 600 }, { url: fine.url }] });
  run.result();
  await vi.waitFor(() => expect(fine.requests).toHaveLength(2), 60_000);
  await run.end({}, 0);
});

test('on_event goes in order, matches event types, and does not feed on deliveries', async () => {
  const [all, some] = [await startReceiver(), await startReceiver(() => ({ status: 400 }))];
  const run = startSession({ on_event: [{ url: all.url }, { url: some.url, matcher: 'tool_*' }] });
  run.result();
  await vi.waitFor(() => expect(run.of('warning')).toHaveLength(1), 60_000);
  await run.end();
  expect(all.requests.map(({ body }) => body.record.type)).toEqual(['session_start', 'tool_result', 'session_end']);
  expect(some.requests).toMatchObject([{ body: { event: 'session_event', record: { type: 'tool_result' } } }]);
});

describe('a blocking webhook', () => {
  test.each([
    [{ body: { decision: 'allow' } }, undefined],
    [{ status: 204 }, undefined],
    [{ body: 'ok' }, undefined],
    [{ body: { decision: 'deny', reason: 'Frozen.' } }, 'A hook refused this call: Frozen.'],
    [{ body: { decision: 'Block' } }, 'A hook refused this call: it gave no reason'],
    [{ body: '{"decision":' }, expect.stringContaining('failed')],
    [{ body: 'x'.repeat(100_000) }, expect.stringContaining('too long')],
    [{ status: 403 }, expect.stringContaining('HTTP 403')],
    [{ status: 500 }, expect.stringContaining('HTTP 500')],
  ])('is obeyed: answer %#', async (answer, veto) => {
    const { url, requests } = await startReceiver(() => answer);
    const run = startSession({ pre_tool_use: [{ url, blocking: true }] });
    expect(await run.beforeTool(CALL)).toEqual(veto);
    expect(requests).toHaveLength(1);
  });

  test('fails closed when it does not answer', async () => {
    const { url } = await startReceiver(never);
    const run = startSession({ pre_tool_use: [{ url, blocking: true, timeout: 0.1 }] });
    expect(await run.beforeTool(CALL)).toContain('no answer within 0.1 s');
  });

  test('sees the whole input, less its secrets', async () => {
    const { url, requests } = await startReceiver();
    const run = startSession({ pre_tool_use: [{ url, blocking: true }] }, { secrets: ['planted-secret'] });
    await run.beforeTool({ ...CALL, input: { command: `${' '.repeat(5000)}planted-secret` } });
    expect(requests[0].body.input.command).toBe(`${' '.repeat(5000)}[REDACTED]`);
  });
});
