/* Each sample is issue 1 and its remote, state ref included, at the point where a release left them. */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { finish, runner } from '../support/cli.ts';
import { json, write } from '../support/example.ts';
import { startGitHub, userOf } from '../support/github.ts';
import { startAction } from '../support/github-action.ts';
import { FIX } from '../support/project.ts';
import { clone, git, scratch } from '../support/scratch.ts';
import { REHEARSAL, remoteOf, soonAfter, V1 } from './samples.ts';

const ISSUE = { title: 'The value is broken', body: 'Please fix it.' };

async function openSample(name, release = V1) {
  const remote = remoteOf(`github/${name}`, release);
  const hub = await startGitHub(remote);
  hub.open('stranger', ISSUE);
  const stored = json(release, `github/${name}/comments.json`);
  const comments = stored.map(({ id, login, body }) => Object.assign(hub.say(1, login, body), { id }));
  const [, planId] = /\/runner approve (\w+)/.exec(stored.at(-1).body);
  const env = { ...hub.env, ...soonAfter(release), GITHUB_RUN_ID: '2' };

  function checkout() {
    const root = clone(remote, '--depth=1');
    git(root, 'remote', 'set-url', 'origin', `${hub.url}/acme/shop.git`);
    return root;
  }

  /** Runs the Action on a comment's event, and gives its outputs. */
  async function job(comment, inputs = {}) {
    const sender = userOf(comment.user.login);
    const payload = { action: 'created', issue: { number: 1, ...ISSUE }, comment, sender };
    const event = { name: 'issue_comment', payload };
    const { outputs, log } = await startAction(checkout(), event, { task: 'task.yaml', ...inputs }, env).done;
    return { ...outputs, log };
  }

  return {
    hub,
    comments,
    planId,
    job,
    approval: () => hub.say(1, 'approver', `/runner approve ${planId}`),
    command: (...args) => runner(checkout(), args, env),
    published: (file) => git(remote, 'show', `runner/task-1:${file}`),
  };
}

test('a plan that it posted as a comment is approved and acted on', async () => {
  const { hub, planId, job, approval, published } = await openSample('proposed');
  expect(await job(approval())).toMatchObject({ status: 'succeeded', 'plan-id': planId });
  expect(published('value.txt')).toBe('fixed');
  expect(hub.issues[1]).toMatchObject({ head: 'runner/task-1', base: 'main' });
});

test('its paused act goes on from the work in the state ref', async () => {
  const { planId, approval, command, published } = await openSample('paused');
  const model = `replay/${scratch({ 'act.yaml': { act: [write('notes.txt'), finish()] } })}/act.yaml`;
  approval();
  const { result } = await command('run', 'task.yaml', '--thread', '1', '--model', model, '--json');
  expect(result).toMatchObject({ status: 'succeeded', plan_id: planId, changed: ['notes.txt', 'value.txt'] });
  expect([published('value.txt'), published('notes.txt')]).toEqual(['fixed', 'new']);
});

test('what its read-only job handed over is published', async () => {
  const { comments, job, published } = await openSample('handover');
  const dir = scratch();
  fs.cpSync(`${V1}/github/handover/run`, dir, { recursive: true });
  expect(await job(comments.at(-1), { mode: 'publish', dir })).toMatchObject({ status: 'succeeded' });
  expect(published('value.txt')).toBe('fixed');
});

test('a rehearsed plan that it posted as a comment is approved by its short id, and applied', async (context) => {
  await needSandbox(context);
  const { planId, job, approval, published } = await openSample('proposed', REHEARSAL);
  expect(planId).toHaveLength(8);
  expect(await job(approval())).toMatchObject({ status: 'succeeded', 'plan-id': expect.stringMatching(`^${planId}`) });
  expect(published('sum.sh')).toBe(FIX.trim());
});
