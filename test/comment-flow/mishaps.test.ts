/* Outages, jobs that die or run again, and people who do what nobody meant them to. */
import { expect, test } from 'vitest';
import { finish } from '../support/cli.ts';
import { acting, planning, startFlow } from '../support/github-flow.ts';
import { userOf } from '../support/hub.ts';
import { scratch } from '../support/scratch.ts';

const dispatch = (inputs) => ({ name: 'workflow_dispatch', payload: { inputs, sender: userOf('writer') } });

function split(flow, event, run) {
  const [dir, env] = [scratch(), { GITHUB_RUN_ID: run }];
  return {
    claim: () => flow.job(event, { mode: 'claim', env }),
    work: () => flow.job(event, { readOnly: true, dir, env }),
    publish: () => flow.job(event, { mode: 'publish', dir, env }),
  };
}

test('a pull request from the default branch is refused, whatever policy its base has', async () => {
  const flow = await startFlow({ policy: { approvals: { permission: 'admin' } } });
  flow.push('lax', { '.github/runner/policy.yaml': { sandbox: 'off' } });
  flow.hub.open('writer', { head: 'main', base: 'lax' });
  expect(await flow.comment('writer', '/runner plan', 2)).toMatchObject({
    reason: 'unauthorized',
    usage: { requests: 0 },
  });
});

test('self: false follows a request through a rejection and a retry', async () => {
  const flow = await startFlow({ policy: { approvals: { self: false } } });
  const id = await flow.plan();
  flow.turns.push(...planning(), { status: 400 }, ...planning());
  await flow.comment('colleague', `/runner reject ${id} no`);
  await flow.comment('colleague', '/runner plan Something else');
  const { plan_id } = await flow.comment('approver', '/runner retry');
  expect((await flow.comment('colleague', `/runner approve ${plan_id}`)).reason).toBe('unauthorized');
  flow.turns.push(...acting());
  expect((await flow.comment('approver', `/runner approve ${plan_id}`)).status).toBe('succeeded');
});

test('a dispatch keeps to its mode, and to the level of access', async () => {
  const standing = [{ name: 'small', expires: '2999-01-01', paths: ['a.txt'] }];
  const flow = await startFlow({ policy: { approvals: { standing } } });
  flow.turns.push(...planning());
  expect((await flow.job(dispatch({ mode: 'plan', request: 'Fix it' }))).status).toBe('planned');
  const strict = await startFlow({ policy: { approvals: { permission: 'admin' } } });
  expect((await strict.job(dispatch({ request: 'Fix it' }))).reason).toBe('unauthorized');
});

test('a rejection that no job has recorded still stops a standing approval', async () => {
  const standing = [{ name: 'small', expires: '2999-01-01', paths: ['a.txt'] }];
  const flow = await startFlow({ policy: { approvals: { standing } } });
  flow.turns.push(...planning());
  const { plan_id } = await flow.job(dispatch({ mode: 'plan', request: 'Fix it', thread: '1' }));
  flow.hub.say(1, 'approver', `/runner reject ${plan_id} Not this`);
  expect((await flow.job(dispatch({ mode: 'act', thread: '1' }))).reason).toBe('rejected');
});

test('a job that runs again posts, publishes or fails as the first should have, with no model call', async () => {
  const flow = await startFlow();
  const ask = flow.said('writer', '/runner plan');
  flow.turns.push(...planning());
  flow.hub.faults.push({ on: /^post/, status: 502 });
  const { plan_id } = await flow.job(ask);
  expect((await flow.job(ask)).status).toBe('planned');
  expect(flow.hub.last(1).body).toContain(plan_id);

  flow.turns.push({ status: 400 }, ...acting().slice(0, 2), { status: 400 }, finish());
  await flow.comment('approver', `/runner approve ${plan_id}`);
  const retry = flow.said('approver', '/runner retry');
  await flow.job(retry);
  expect(await flow.job(retry)).toMatchObject({ reason: 'model', usage: { requests: 0 } });
  flow.hub.faults.push({ on: /^propose/, status: 502 });
  const resume = flow.said('approver', '/runner continue');
  expect((await flow.job(resume)).reason).toBe('publish');
  expect(await flow.job(resume)).toMatchObject({
    status: 'succeeded',
    pr_url: expect.any(String),
    usage: { requests: 0 },
  });
});

test('a plan says when its result would replace an open one', async () => {
  const flow = await startFlow();
  const id = await flow.plan();
  flow.turns.push(...acting());
  await flow.comment('approver', `/runner approve ${id}`);
  await flow.plan();
  expect(flow.hub.last(1).body).toContain('Its result replaces');
});

test('the split keeps the request when its middle job dies, and the work when a look-up fails', async () => {
  const flow = await startFlow();
  const died = split(flow, flow.said('writer', '/runner plan THE REQUEST'), '500');
  await died.claim();
  await died.publish();
  const retried = split(flow, flow.said('writer', '/runner retry'), '501');
  flow.turns.push(...planning(), ...acting());
  await retried.claim();
  await retried.work();
  const { plan_id } = await retried.publish();
  expect(flow.model.requests.at(-1).text).toContain('THE REQUEST');

  const acted = split(flow, flow.said('approver', `/runner approve ${plan_id}`), '502');
  await acted.claim();
  await acted.work();
  flow.hub.faults.push({ on: /role approver/, status: 502 });
  expect((await acted.publish()).reason).toBe('unauthorized');
  expect(await flow.comment('approver', '/runner retry')).toMatchObject({
    status: 'succeeded',
    usage: { requests: 0 },
  });
});

test("a stranger's marker, an indent, a bare sender and a server without GraphQL stop nothing", async () => {
  const flow = await startFlow();
  flow.hub.say(1, 'stranger', '<!-- gated-runner task=other plan=a -->\n+1');
  const id = await flow.plan();
  flow.hub.faults.push({ on: /graphql/, status: 404, message: 'Not Found' });
  flow.turns.push(...acting());
  const event = flow.said('approver', `  /runner approve ${id}`);
  expect((await flow.job({ ...event, payload: { ...event.payload, sender: { login: 'approver' } } })).status).toBe(
    'succeeded',
  );
});
