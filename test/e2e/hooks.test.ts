import { Webhook } from 'standardwebhooks';
import { expect, test, vi } from 'vitest';
import { never, startDownReceiver, startReceiver } from '../hooks/receiver.ts';
import { jsonLines } from '../hooks/session.ts';
import { call, finish, planAndApprove, runner, stage, startRunner, submit } from '../support/cli.ts';
import { read, scratch } from '../support/scratch.ts';
import { project, RUN_FOLDER, TRAIL } from './audit-project.ts';

const HOOK_SECRET = `whsec_${Buffer.from('a signing key of thirty-two byte').toString('base64')}`;
const write = (path) => call('write_file', { path, content: 'new\n' });

test("a policy's webhook arrives signed after one failure, with its receipt in the result and the trail", async () => {
  const { url, requests } = await startReceiver((_, number) => ({ status: number === 1 ? 500 : 200 }));
  const policy = { hooks: { on_session_end: [{ type: 'http', url: '${HOOK_URL}', secret_env: 'HOOK_SECRET' }] } };
  const { root, records } = await project(
    [submit({ paths: ['note.txt'] })],
    { policy: 'policy.yaml' },
    { 'policy.yaml': policy },
  );
  const result = await stage(root, 'plan', [], { HOOK_URL: `${url}/private-path`, HOOK_SECRET });

  const { session_id, plan_id } = result;
  const [{ raw, headers }] = requests.slice(-1);
  const payload = { event: 'session_end', session_id, plan_id, task: 'task', stage: 'plan', status: 'planned' };
  expect(new Webhook(HOOK_SECRET).verify(raw, headers)).toMatchObject({ ...payload, error: null });
  const receipt = { id: headers['webhook-id'], url, delivered: true, attempts: 2 };
  expect(result.webhooks).toMatchObject([receipt]);
  expect(records().slice(-2)).toMatchObject([{ type: 'hook_delivery', ...receipt }, { type: 'seal' }]);
});

test('receivers that are down or silent, and a failing command, cost warnings but not the run', async () => {
  const [down, silent] = [await startDownReceiver(), await startReceiver(never)];
  const hooks = {
    on_session_start: [{ command: 'exit 7' }],
    on_session_end: [down, silent].map(({ url }) => ({ type: 'http', url, timeout: 0.3 })),
  };
  const { root } = await project([submit({ paths: ['note.txt'] })], { hooks });
  const result = await stage(root, 'plan');

  expect(result).toMatchObject({ code: 0, status: 'planned', webhooks: [{ delivered: false }, { delivered: false }] });
  expect(result.stderr.match(/Warning: The on_session_\w+ hook/g)).toHaveLength(3);
  const saved = jsonLines(read(root, `${RUN_FOLDER}/undelivered.jsonl`));
  expect(saved.map(({ id }) => id)).toEqual(result.webhooks.map(({ id }) => id));
});

test('on_session_end fires for a stage that is refused', async () => {
  const { url, requests } = await startReceiver();
  const { root } = await project([], { hooks: { on_session_end: [{ type: 'http', url }] } });
  expect(await stage(root, 'act')).toMatchObject({ code: 3 });
  expect(requests).toMatchObject([{ body: { status: 'not_approved', error: expect.any(String) } }]);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s still fires on_session_end, and a silent receiver cannot hold the exit', async (signal, code) => {
  const [receiver, silent] = [await startReceiver(), await startReceiver(never)];
  const logs = scratch();
  const hooks = {
    on_session_end: [{ type: 'http', url: receiver.url }, { command: `cat > ${logs}/end` }],
    on_event: [{ type: 'http', url: silent.url, timeout: 600 }],
  };
  const { root, requests } = await project([{ fault: 'silence' }], { hooks });
  const { child, done } = startRunner(root, ['plan', 'task.yaml', '--json']);
  await vi.waitFor(() => expect(requests).toHaveLength(1), 60_000);
  child.kill(signal);

  const ended = await done;
  expect(ended.code).toBe(code);
  expect(receiver.requests).toMatchObject([{ body: { status: 'cancelled', reason: signal } }]);
  expect(JSON.parse(read(logs, 'end'))).toMatchObject({ status: 'cancelled' });
  expect(ended.result.webhooks).toContainEqual(expect.objectContaining({ error: 'the run ended first' }));
  expect(await runner(root, ['audit', 'verify', TRAIL, '--digest', ended.result.audit_digest])).toMatchObject({
    code: 0,
  });
});

test('a blocking hook can veto what the gate allowed, and is not asked about what it refused', async () => {
  const { url, requests: asked } = await startReceiver(({ body }) => ({
    body: body.subject === 'note.txt' ? { decision: 'deny', reason: 'The note is frozen.' } : { decision: 'allow' },
  }));
  const turns = [submit({ paths: ['*.txt'] }), write('note.txt'), write('unplanned.md'), write('fine.txt'), finish()];
  const hooks = { pre_tool_use: [{ type: 'http', url, matcher: 'write_file', blocking: true }] };
  const { root, requests, records } = await project(turns, { hooks });
  await planAndApprove(root);
  const result = await stage(root, 'act');

  expect(result).toMatchObject({
    changed: ['fine.txt'],
    denied: [{ subject: 'note.txt' }, { subject: 'unplanned.md' }],
  });
  expect(asked.map(({ body }) => body.subject)).toEqual(['note.txt', 'fine.txt']);
  expect(requests[2].answers.at(-1)).toContain('The note is frozen.');
  expect(records()).toContainEqual(expect.objectContaining({ subject: 'note.txt', decision: 'deny', rule: 'hook' }));
});
