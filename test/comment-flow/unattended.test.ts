import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sign } from '../../src/approval/signature.ts';
import { BARE_ENV } from '../support/cli.ts';
import { acting, planning, startFlow } from '../support/github-flow.ts';
import { userOf } from '../support/hub.ts';
import { need } from '../support/programs.ts';
import { git, read, scratch, writeFiles } from '../support/scratch.ts';

const SCHEDULE = { name: 'schedule', payload: {} };
const dispatch = (inputs) => ({ name: 'workflow_dispatch', payload: { inputs, sender: userOf('writer') } });

test('a scheduled task keeps one issue, and is silent when there is nothing to do', async () => {
  const { hub, turns, model, job, comment, push } = await startFlow({ task: { when: 'test -f due' } });
  const posted = () => hub.requests.filter((line) => /^(post|openIssue)/.test(line)).length;
  expect(await job(SCHEDULE)).toMatchObject({ status: 'no_changes' });
  expect(posted()).toBe(0);

  push('main', { due: '' });
  turns.push(...planning());
  const { plan_id } = await job(SCHEDULE);
  expect(hub.issues[1].title).toBe('Runner: fix');
  expect(await job(SCHEDULE)).toMatchObject({ status: 'waiting' });
  expect(posted()).toBe(2);

  const imitation = hub.open('stranger', { body: hub.issues[1].body });
  expect(await comment('approver', `/runner approve ${plan_id}`, imitation)).toMatchObject({ reason: 'missing' });
  turns.push(...acting());
  expect(await comment('approver', `/runner approve ${plan_id}`, 2)).toMatchObject({
    status: 'succeeded',
    branch: 'runner/fix',
  });
  expect(hub.issues[3].body).toMatch(/^From #2\./);
  expect(await job(SCHEDULE)).toMatchObject({ status: 'waiting', summary: expect.stringContaining('awaits merging') });
  expect(model.requests).toHaveLength(4);

  hub.issues[3].state = 'closed';
  push('main', { 'b.txt': 'moved\n' });
  turns.push(...planning());
  const next = await job(SCHEDULE);
  expect(hub.last(2).body).toContain(next.plan_id);

  // As in a fleet, where no workflow hears the comment: the next tick finds it.
  hub.say(2, 'approver', `/runner approve ${next.plan_id}`);
  turns.push(...acting());
  expect(await job(SCHEDULE)).toMatchObject({ status: 'succeeded', pr_url: expect.stringMatching(/5$/) });
});

test('a tick follows a rejection that no workflow heard', async () => {
  const { hub, turns, model, job } = await startFlow();
  turns.push(...planning(), ...planning());
  const { plan_id } = await job(SCHEDULE);
  hub.say(2, 'stranger', `/runner reject ${plan_id} Not mine to say`);
  hub.say(2, 'stranger', `/runner approve ${plan_id}`);
  expect(await job(SCHEDULE)).toMatchObject({ status: 'waiting' });
  hub.say(2, 'approver', `/runner reject ${plan_id} Smaller, please`);
  expect(await job(SCHEDULE)).toMatchObject({ status: 'planned' });
  expect(model.requests[1].text).toContain('Smaller, please');
});

test('a failure is told once, and not paid for again', async () => {
  const { hub, turns, job } = await startFlow();
  turns.push(acting()[0], { status: 400 });
  for (const requests of [1, 0]) expect(await job(SCHEDULE)).toMatchObject({ reason: 'model', usage: { requests } });
  expect(hub.issues[1].comments).toHaveLength(1);
});

test('a dispatch brings a request, and a standing approval needs nobody', async () => {
  const standing = [{ name: 'routine', expires: '2999-01-01', task: 'fix', paths: ['a.txt'] }];
  const { remote, turns, model, job } = await startFlow({ policy: { approvals: { standing } } });
  turns.push(...planning(), ...acting());
  const run = () => job(dispatch({ request: 'Just a.txt', thread: '1' }), { env: { GITHUB_RUN_ID: '77' } });
  expect(await run()).toMatchObject({ status: 'succeeded', branch: 'runner/fix-1' });
  expect(model.requests[0].text).toContain('Just a.txt');
  expect(git(remote, 'log', '-1', 'runner/fix-1')).toContain('Approved-by: standing approval routine');
  expect(await run()).toMatchObject({ status: 'skipped' });
});

test('with no thread the plan is a file, and an Environment approves it', async () => {
  const { hub, turns, job } = await startFlow({ server: true });
  const dir = scratch();
  const event = dispatch({ request: 'By file' });
  turns.push(...planning());
  const { plan_id } = await job(event, { mode: 'plan', dir });
  expect(await job(event, { mode: 'act', dir })).toMatchObject({ reason: 'missing' });
  const act = () => job(event, { mode: 'act', dir, approvedPlan: plan_id });
  expect(await act()).toMatchObject({ summary: expect.stringContaining('required reviewers') });
  hub.reviews = [['stranger', 'approved']];
  expect(await act()).toMatchObject({ reason: 'unauthorized' });
  hub.reviews.push(['approver', 'approved']);
  turns.push(...acting());
  expect(await act()).toMatchObject({ status: 'succeeded' });
  expect(hub.issues).toHaveLength(1);
  expect(await job(event, { mode: 'publish', dir })).toMatchObject({ status: 'succeeded', branch: 'runner/fix' });
});

test('on a thread, an approval file counts only if it is signed', async (context) => {
  need(context, 'ssh-keygen');
  const keys = scratch();
  const key = path.join(keys, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const { turns, job, plan } = await startFlow({
    policy: { approvals: { signers: 'signers' } },
    files: { '.github/runner/signers': `approver ${read(keys, 'key.pub')}` },
  });
  const plan_id = await plan();
  function act(approval) {
    writeFiles(keys, { 'approval.json': { version: 1, plan_id, approvals: [approval] } });
    return job(undefined, {
      thread: { kind: 'issue', id: 1 },
      mode: 'act',
      approvalFile: path.join(keys, 'approval.json'),
    });
  }
  const approval = { by: 'approver', note: '', trust: [] };
  expect(await act(approval)).toMatchObject({ status: 'not_approved' });
  turns.push(...acting());
  expect(await act({ ...approval, signature: await sign(plan_id, approval, key, BARE_ENV) })).toMatchObject({
    status: 'succeeded',
  });
});
