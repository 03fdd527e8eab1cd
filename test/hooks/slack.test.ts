import { expect, test } from 'vitest';
import { startReceiver } from './receiver.ts';
import { startSession } from './session.ts';

const THREAD = 'https://github.com/acme/api/issues/7';
const RUN = 'https://github.com/acme/api/actions/runs/1';
const origin = { repository: 'github.com/acme/api', thread: '7', thread_url: THREAD, ci_run_url: RUN };

const PLAN = {
  type: 'plan_ready',
  plan_id: 'p1',
  revision: 1,
  summary: 'Fix it.',
  base_commit: 'c0ffee',
  requested_by: ['asker'],
};
const PATCH = { type: 'patch', digest: 'd', files: ['a'] };
const PUBLISHED = { type: 'published', branch: 'b', commit: 'c', pr_url: 'https://github.com/acme/api/pull/8' };

async function bodiesOf(events, outcome, { point = 'on_event', format = 'slack', ...setup } = {}) {
  const { url, requests } = await startReceiver(() => ({ body: 'ok' }));
  const run = startSession({ [point]: [{ url, format }] }, { origin, ...setup });
  for (const event of events) run.emit(event);
  await run.end(outcome);
  return requests.map(({ body }) => body);
}

test('a plan gets one message, which names the repository, links the thread and pings nobody', async () => {
  const [body, ...more] = await bodiesOf([PLAN], { status: 'planned', summary: `<!channel> ${'&'.repeat(1900)}` });
  expect(more).toEqual([]);
  expect(body.text).toBe(`acme/api, fix: a plan is ready for review <${THREAD}|Thread 7>`);
  const [, summary, facts, links] = body.blocks.map((block) => block.text);
  expect(summary).toMatchObject({ type: 'plain_text', text: expect.stringMatching(/^&lt;!channel&gt;.{0,2984}$/) });
  expect(facts.text).toBe('Plan p1 · Asked by asker');
  expect(links).toEqual({ type: 'mrkdwn', text: `<${THREAD}|Thread 7> · <${RUN}|CI run>` });
});

test.each([
  ['a failure', [], { status: 'failed', reason: 'verify' }, {}, 'act ended: failed (verify)'],
  ['a question', [], { status: 'needs_approval', reason: 'question' }, {}, 'waiting for an answer'],
  [
    'a pull request',
    [PLAN, PATCH, PUBLISHED],
    {},
    { publishes: true },
    'ready for review <https://github.com/acme/api/pull/8|',
  ],
  ['a change to commit', [PATCH], {}, {}, 'act ended: succeeded'],
])('%s gets one message', async (_, events, outcome, setup, text) => {
  expect(await bodiesOf(events, outcome, setup)).toMatchObject([{ text: expect.stringContaining(text) }]);
});

test.each([
  ['an idle tick', [], { status: 'waiting' }, {}],
  ['an idle tick, in on_session_end', [], { status: 'no_changes' }, { point: 'on_session_end' }],
  ['an old failure', [], { status: 'failed', repeated: true }, {}],
  ['an approval', [], {}, {}],
  ['a change that the next stage publishes', [PATCH], {}, { publishes: true }],
  ['a plan that the next job posts', [PLAN], { status: 'planned' }, { read_only: true }],
])('%s gets none', async (_, events, outcome, setup) => {
  expect(await bodiesOf(events, outcome, setup)).toEqual([]);
});

test('a JSON payload says where the run is, who asked, and who approved or tried to', async () => {
  const events = [
    PLAN,
    { type: 'approval_refused', by: 'reader', reason: 'No access.' },
    { type: 'approval', plan_id: 'p1', by: ['writer'], via: 'comment', trust: [] },
  ];
  const who = { requested_by: ['asker'], approved_by: ['writer'], refused_approvers: ['reader'] };
  const bodies = await bodiesOf(events, {}, { point: 'on_session_end', format: 'json' });
  expect(bodies).toMatchObject([{ ...origin, ...who, base_commit: 'c0ffee' }]);
});
