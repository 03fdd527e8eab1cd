import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRedactor } from '../../../src/events/redact.ts';
import { resolveEndpoint } from '../../../src/model/endpoint.ts';
import { apisOf } from '../../../src/model/gateway/apis.ts';
import { serveGateway } from '../../../src/model/gateway/serve.ts';
import { PRESETS } from '../../../src/model/presets.ts';
import { serve } from '../../sandbox/support.ts';
import { AWS_KEYS } from '../../support/model-clouds.ts';
import { startModelServer } from '../../support/model-server.ts';
import { endlessServer } from '../setup.ts';

const KEY = 'made-up-real-key';
const HELLO = { text: 'Hello there.', usage: { input: 120, output: 7, cache_read: 20 } };
const COUNTED = { input_tokens: 120, output_tokens: 7, cache_read_tokens: 20, cache_write_tokens: 0 };
const BODIES = {
  '/v1/messages': { max_tokens: 9, messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }] },
  '/v1/responses': { store: false, input: [{ role: 'user', content: 'Hi' }] },
  '/v1/chat/completions': { messages: [{ role: 'user', content: 'Hi' }] },
};

async function gatewayTo(base_url, provider, { spec, env, ...more } = {}) {
  const model = { provider, name: 'm', base_url, api_key_env: 'KEY', ...spec };
  const endpoint = await resolveEndpoint(model, PRESETS[provider], { env: { KEY, GOOGLE_CLOUD_PROJECT: 'p', ...env } });
  const listener = net.createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const seen = { replies: [], errors: [], warnings: [] };
  const gateway = serveGateway(listener, {
    endpoint,
    apis: apisOf(endpoint),
    maxReplyBytes: 2 ** 20,
    redactor: createRedactor([KEY]),
    modelFor: (name) => (name === 'm' ? name : undefined),
    admit: async () => undefined,
    onReply: (reply) => seen.replies.push(reply),
    onResult: (_, error) => error && seen.errors.push(error),
    onRefusal: (why) => seen.warnings.push(why),
    warn: (message) => seen.warnings.push(message),
    onFault: (error) => expect.unreachable(error),
    ...more,
  });
  onTestFinished(gateway.close);
  const post = (path, body = {}, { headers, ...init } = {}) =>
    fetch(`http://127.0.0.1:${gateway.port}${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${gateway.key}`, ...headers },
      body: JSON.stringify({ model: 'm', stream: true, ...BODIES[path], ...body }),
      ...init,
    });
  return { ...gateway, ...seen, post };
}

test.each([
  ['anthropic', '/v1/messages'],
  ['bedrock', '/v1/messages'],
  ['vertex', '/v1/messages'],
  ['foundry', '/v1/messages'],
  ['openai', '/v1/responses'],
  ['groq', '/v1/chat/completions'],
])('%s gets the real key and the headers of the task, and its reply is counted', async (provider, path) => {
  const server = await startModelServer([HELLO]);
  const gateway = await gatewayTo(server.url, provider, { spec: { headers: { 'x-team': 'a' } } });
  const response = await gateway.post(path, {}, { headers: { 'x-team': 'b', cookie: 'c', 'x-api-key': gateway.key } });
  expect(await response.text()).toMatch(/^(event: .*\n)?data: \{.*there\./s);
  expect(server.requests[0].headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'x-team': 'a' });
  expect(JSON.stringify(server.requests[0].headers)).not.toMatch(/stand-in|cookie|gzip/);
  expect(gateway.replies).toMatchObject([{ model: 'm', text: 'Hello there.', tokens: COUNTED }]);
});

test("Bedrock's signature holds for what the gateway sends, and its errors come back as they are", async () => {
  const server = await startModelServer([HELLO, { status: 429, headers: { 'retry-after': '3' } }]);
  const gateway = await gatewayTo(server.url, 'bedrock', { spec: { api_key_env: undefined }, env: AWS_KEYS });
  expect(await (await gateway.post('/v1/messages')).text()).toContain('message_stop');
  const busy = await gateway.post('/v1/messages');
  expect([busy.status, busy.headers.get('retry-after')]).toEqual([429, '3']);
});

test("Gemini's own API gets the key in its own header, and thinking counts as output", async () => {
  const usageMetadata = { promptTokenCount: 50, candidatesTokenCount: 5, totalTokenCount: 60 };
  const reply = { usageMetadata, candidates: [{ finishReason: 'STOP', content: { parts: [{ text: 'Hi' }] } }] };
  const server = await serve((_, response) => response.end(JSON.stringify(reply)));
  const gateway = await gatewayTo(`${server.url}/v1beta/openai`, 'gemini');
  expect(await (await gateway.post('/v1beta/models/m:generateContent?key=x', { contents: [] })).json()).toEqual(reply);
  const [{ url, headers }] = server.requests;
  expect([url, headers['x-goog-api-key'], headers.authorization]).toEqual([
    '/v1beta/models/m:generateContent',
    KEY,
    undefined,
  ]);
  expect(gateway.replies).toMatchObject([{ text: 'Hi', tokens: { input_tokens: 50, output_tokens: 10 } }]);
});

test("it goes through the job's proxy, and adds the agent's betas to the task's", async () => {
  const proxy = await serve((_, response) => response.end('{}'));
  proxy.server.on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    proxy.server.emit('connection', socket);
  });
  const options = { env: { HTTP_PROXY: proxy.url }, spec: { headers: { 'anthropic-beta': 'ours' } } };
  const gateway = await gatewayTo('http://model.invalid', 'anthropic', options);
  await gateway.post('/v1/messages', {}, { headers: { 'anthropic-beta': 'theirs' } });
  expect(proxy.requests[0].headers).toMatchObject({ host: 'model.invalid', 'anthropic-beta': 'theirs,ours' });
});

test('a reply streams as it comes, and one that the agent hangs up on is still charged', async () => {
  const server = await startModelServer([{ text: 'x'.repeat(400), fault: 'stall' }]);
  const gateway = await gatewayTo(server.url, 'anthropic');
  let text = '';
  for await (const chunk of (await gateway.post('/v1/messages')).body) {
    text += Buffer.from(chunk);
    if (text.includes('content_block_stop')) break;
  }
  await vi.waitFor(() =>
    expect(gateway.replies).toMatchObject([{ tokens: { input_tokens: 100, output_tokens: 100 } }]),
  );
});

test('a server that refuses the fields that the gateway adds is asked without them', async () => {
  const refuse = (message) => ({ status: 400, error: { message } });
  const server = await startModelServer([
    refuse('Unknown: stream_options'),
    refuse('Use max_completion_tokens'),
    HELLO,
  ]);
  const gateway = await gatewayTo(server.url, 'openai', { max_output_tokens: 50 });
  expect(await (await gateway.post('/v1/chat/completions')).text()).toContain('there.');
  const { messages } = BODIES['/v1/chat/completions'];
  expect(server.requests[2].body).toEqual({ model: 'm', stream: true, messages, max_completion_tokens: 50 });
  expect(gateway.errors).toEqual([]);
});

test('a server that does not count is charged by length', async () => {
  const server = await startModelServer([{ text: 'x'.repeat(400), usage: null }]);
  const gateway = await gatewayTo(server.url, 'ollama');
  await (
    await gateway.post('/v1/chat/completions', { messages: [{ role: 'user', content: 'y'.repeat(4000) }] })
  ).text();
  expect(gateway.replies[0].tokens).toMatchObject({ input_tokens: expect.closeTo(1000, -2), output_tokens: 100 });
});

test('nothing reaches the provider without the key, past the budget, or in too large a request', async () => {
  const server = await startModelServer([]);
  const gateway = await gatewayTo(server.url, 'anthropic', { admit: async () => 'Reached the limit.' });
  const responses = [
    await gateway.post('/v1/messages', {}, { headers: { authorization: 'Bearer other' } }),
    await gateway.post('/v1/messages', { system: 'x'.repeat(33 * 2 ** 20) }),
    await gateway.post('/v1/models', {}, { method: 'GET', body: undefined }),
    await gateway.post('/v1/messages'),
  ];
  expect(responses.map(({ status }) => status)).toEqual([401, 413, 404, 400]);
  expect((await responses[3].json()).error.message).toBe('Reached the limit.');
  expect(server.requests).toEqual([]);
});

test("the provider's error reaches the agent without the key, and a redirect is not followed", async () => {
  const redirect = { status: 307, headers: { location: '/elsewhere/messages' } };
  const server = await startModelServer([{ status: 401, error: { message: `Bad key ${KEY}` } }, redirect]);
  const gateway = await gatewayTo(server.url, 'anthropic');
  expect((await (await gateway.post('/v1/messages')).json()).error.message).toBe('Bad key [REDACTED]');
  expect((await gateway.post('/v1/messages')).status).toBe(404);
  expect([server.requests.length, ...gateway.errors.map(({ kind }) => kind)]).toEqual([2, 'key', 'not_found']);
});

test.each([
  ['anthropic', '/v1/messages'],
  ['openai', '/v1/responses'],
  ['groq', '/v1/chat/completions'],
])('an error inside a stream of %s is an error, and the reply is still counted', async (provider, path) => {
  const server = await startModelServer([{ text: 'Hi', error: { code: 'rate_limit_exceeded', message: 'Wait' } }]);
  const gateway = await gatewayTo(server.url, provider);
  await (await gateway.post(path)).text();
  expect(gateway.errors).toMatchObject([{ kind: 'busy', message: expect.stringContaining('Wait') }]);
  expect(gateway.replies).toHaveLength(1);
});

test("the task's limit on a reply also lowers the thinking budget", async () => {
  const server = await startModelServer([HELLO], { rules: false });
  const gateway = await gatewayTo(server.url, 'anthropic', { max_output_tokens: 8000 });
  await gateway.post('/v1/messages', { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 31_999 } });
  expect(server.requests[0].body).toMatchObject({
    max_tokens: 8000,
    thinking: { type: 'enabled', budget_tokens: 7999 },
  });
});

test('an endless reply is dropped at the limit', async () => {
  const server = await endlessServer();
  const gateway = await gatewayTo(server.url, 'openai');
  await expect((await gateway.post('/v1/responses')).text()).rejects.toThrow();
  await server.closed[0];
  expect(gateway.errors).toMatchObject([{ kind: 'too_long', message: expect.stringContaining('more than 1 MiB') }]);
});

test('requests that wait their turn see what the earlier ones spent', async () => {
  const server = await startModelServer(() => HELLO);
  const gateway = await gatewayTo(server.url, 'anthropic', { admit: async () => gateway.replies[0] && 'Spent.' });
  await Promise.all(Array.from({ length: 30 }, async () => (await gateway.post('/v1/messages')).text()));
  expect(server.requests.length).toBeLessThanOrEqual(8);
  expect(gateway.replies).toHaveLength(server.requests.length);
});
