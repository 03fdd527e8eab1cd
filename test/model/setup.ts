import { once } from 'node:events';
import http from 'node:http';
import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { openModel } from '../../src/model/open.ts';
import { startModelServer } from '../support/model-server.ts';

export const TOOLS = [
  {
    name: 'read_file',
    description: 'Reads a file.',
    parameters: { type: 'object', properties: { path: { type: 'string' } }, additionalProperties: false },
  },
];

export const READ = { tool: 'read_file', input: { path: 'a.txt' } };

export const requestOf = (overrides = {}) => ({
  system: 'Be brief.',
  tools: TOOLS,
  messages: [{ role: 'user', text: 'Go.' }],
  purpose: 'turn',
  signal: new AbortController().signal,
  deadline: Date.now() + 600_000,
  ...overrides,
});

export async function open(spec, { env = {}, mode = 'act', stall_ms = 60_000, ...more } = {}) {
  const events = [];
  const emit = (event) => events.push(event);
  return { events, model: await openModel(spec, { ...more, mode, env, emit, retry: { backoff_ms: 1, stall_ms } }) };
}

/** A conversation with a scripted server. `step` asks once, and answers the reply as the agent loop would. */
export async function converse(spec, script, options) {
  const server = await startModelServer(script);
  const { model, events } = await open({ name: 'test-model', base_url: server.url, ...spec }, options);
  const messages = [{ role: 'user', text: 'Go.' }];
  async function step(overrides) {
    const reply = await model.complete(requestOf({ messages, ...overrides }));
    if (reply.kind !== 'reply') return reply;
    const answers = reply.message.calls.map(({ id }, index) => ({ id, text: `result ${index}`, error: false }));
    messages.push(reply.message, answers.length > 0 ? { role: 'tool', answers } : { role: 'user', text: 'Go on.' });
    return reply;
  }
  return { ...server, model, events, messages, step };
}

/** Answers every request with a body that never ends. `closed` has a promise for each. */
export async function endlessServer(status = 200, type = 'text/event-stream') {
  const closed = [];
  const chunk = `: ${'x'.repeat(1000)}\n\n`.repeat(64);
  const server = http.createServer((_, response) => {
    closed.push(once(response, 'close'));
    response.writeHead(status, { 'content-type': type });
    const body = new Readable({ read: () => body.push(chunk) });
    body.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, closed };
}
