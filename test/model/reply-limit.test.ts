import { expect, test } from 'vitest';
import { replyLimit } from '../../src/model/reply-limit.ts';
import { endlessServer, open, requestOf } from './setup.ts';

const MIB = 1024 * 1024;

test('the limit follows the smaller limit on tokens, and never passes 64 MiB', () => {
  expect(replyLimit({}, 2048)).toBe(5 * MIB);
  expect(replyLimit({ max_output_tokens: 2048 }, 5_000_000)).toBe(5 * MIB);
  expect(replyLimit({}, 5_000_000)).toBe(64 * MIB);
});

test.each([
  ['anthropic', 200, 'text/event-stream', 5],
  ['openai', 200, 'text/event-stream', 5],
  ['openai-compatible', 200, 'text/event-stream', 5],
  ['openai-compatible', 200, 'application/json', 4],
  ['anthropic', 500, 'text/plain', 4],
])('%s: an endless %i of %s is dropped, and not asked for again', async (provider, status, type, mib) => {
  const server = await endlessServer(status, type);
  const { model } = await open({ provider, name: 'm', base_url: server.url }, { tokens: 2048 });
  const { kind, error } = await model.complete(requestOf());
  expect([kind, server.closed.length]).toEqual(['failure', 1]);
  expect(error).toMatch(new RegExp(`a reply of more than ${mib} MiB.*max_output_tokens`));
  await server.closed[0];
});
