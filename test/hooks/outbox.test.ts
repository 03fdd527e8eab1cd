import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { never, startReceiver } from './receiver.ts';
import { jsonLines, startSession } from './session.ts';

/** The run folder as a SIGKILL would leave it: the first webhook arrived, the second is under way, the third is queued. */
async function killedRun() {
  const { url, requests } = await startReceiver((_, number) => (number === 2 ? never() : {}));
  const hooks = { post_tool_use: [{ url }] };
  const run = startSession(hooks);
  for (const preview of ['one', 'two', 'three']) run.result({ preview });
  await vi.waitFor(() => expect(requests).toHaveLength(2), { timeout: 20_000 });
  const dir = scratch();
  fs.cpSync(run.dir, dir, { recursive: true });
  fs.appendFileSync(`${dir}/outbox.jsonl`, '\n{"id":"msg_half');
  await run.end({}, 0);
  return { dir, hooks, requests };
}

test('the next run sends what was queued at a kill, in order and under the same ids', async () => {
  const { dir, hooks, requests } = await killedRun();
  const next = startSession(hooks, { dir });
  expect(await next.end()).toMatchObject([{ delivered: true }, { delivered: true }]);
  expect(requests.map(({ body }) => body.result_preview)).toEqual(['one', 'two', 'two', 'three']);
  expect(requests[2].headers['webhook-id']).toBe(requests[1].headers['webhook-id']);
  expect(next.of('warning')[0].message).toContain('killed with 2 webhooks queued');
  expect(next.file('outbox.jsonl')).toBeUndefined();
});

test('it reports and saves them if their hook is gone', async () => {
  const next = startSession({}, { dir: (await killedRun()).dir });
  expect(await next.end()).toMatchObject([{ delivered: false }, { delivered: false }]);
  expect(jsonLines(next.file('undelivered.jsonl')).map(({ body }) => body.result_preview)).toEqual(['two', 'three']);
  expect(next.file('outbox.jsonl')).toBeUndefined();
});
