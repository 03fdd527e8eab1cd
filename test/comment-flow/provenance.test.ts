import { expect, test } from 'vitest';
import { verifyHistory } from '../../src/audit/history.ts';
import { verifyTrail } from '../../src/audit/verify.ts';
import { startReceiver } from '../hooks/receiver.ts';
import { acting, planning, startFlow } from '../support/github-flow.ts';

const SCHEDULE = { name: 'schedule', payload: {} };

async function startWithHooks(policy = {}) {
  const [slack, webhook] = [await startReceiver(), await startReceiver()];
  const hooks = {
    on_event: { type: 'http', url: slack.url, format: 'slack' },
    on_session_end: { type: 'http', url: webhook.url },
  };
  const flow = await startFlow({ policy: { hooks, ...policy } });
  return { ...flow, webhook, messages: () => slack.requests.map(({ body }) => body.text.replace(/^.*?fix: /, '')) };
}

test('results and webhooks name the thread, who asked, who approved and who tried to', async () => {
  const { hub, turns, comment, webhook } = await startWithHooks({ approvals: { self: false } });
  turns.push(...planning(), ...acting());
  const planned = await comment('writer', '/runner plan');
  const approve = (login) => comment(login, `/runner approve ${planned.plan_id}`);
  const results = [planned, await approve('stranger'), await approve('writer'), await approve('approver')];

  const where = { thread: '1', thread_url: `${hub.url}/acme/shop/issues/1` };
  const expected = [
    { ...where, status: 'planned', requested_by: ['writer'], ci_run_url: `${hub.url}/acme/shop/actions/runs/1` },
    { ...where, actor: 'stranger', refused_approvers: ['stranger'] },
    { ...where, actor: 'writer', refused_approvers: ['stranger', 'writer'] },
    { ...where, status: 'succeeded', requested_by: ['writer'], approved_by: ['approver'] },
  ];
  expect(results).toMatchObject(expected);
  expect(webhook.requests.map(({ body }) => body)).toMatchObject(expected);

  const trails = results.map(({ audit_path }) => audit_path);
  const [digest] = /\b[0-9a-f]{64}\b/.exec(hub.issues[1].body);
  expect(await verifyHistory(trails, digest)).toMatchObject({ ok: true });
  expect(await verifyTrail(trails[3], digest)).toMatchObject({ ok: true });
});

test('a schedule sends Slack one linked message for the plan and one for the pull request', async () => {
  const { hub, turns, job, messages } = await startWithHooks();
  turns.push(...planning(), ...acting());
  const { plan_id } = await job(SCHEDULE);
  await job(SCHEDULE);
  hub.say(2, 'approver', `/runner approve ${plan_id}`);
  await job(SCHEDULE);
  await job(SCHEDULE);
  expect(messages()).toEqual([
    `a plan is ready for review <${hub.url}/acme/shop/issues/2|Thread 2>`,
    `a pull request is ready for review <${hub.url}/acme/shop/pull/3|Pull request>`,
  ]);
});
