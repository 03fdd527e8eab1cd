import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stage as command, finish, preload, runner, startRunner } from '../support/cli.ts';
import { change, example, FIX, hang, look, PLAN, RUN, until, write } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { addRemote, clone, git, read, writeFiles } from '../support/scratch.ts';

const OUTAGE = { status: 401 };

async function killed(root, say, command, args = []) {
  const { turn, reached } = hang();
  say(turn);
  const { child, done } = startRunner(root, [command, 'task.yaml', ...args]);
  await reached;
  child.kill('SIGKILL');
  await done;
}

const STOPS = {
  'an error': async (root, say) => {
    say(OUTAGE);
    expect((await stage(root, 'act')).reason).toBe('model');
  },
  'a kill': (root, say) => killed(root, say, 'act'),
};

test.each(Object.keys(STOPS))("retry after %s drops the exchange and its edits, and keeps the user's", async (how) => {
  const { root, approved, say, fix, requests } = await example();
  writeFiles(root, { 'mine.txt': 'before\n' });
  await approved({ paths: ['value.txt', 'junk.txt'] });
  say(look(), change('broken', 'WRONG TURN'), write('junk.txt'));
  await STOPS[how](root, say);
  writeFiles(root, { 'other.txt': 'after\n' });
  expect(await stage(root, 'act')).toMatchObject({ code: 3, reason: 'used' });

  fix();
  expect(await stage(root, 'retry')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  expect(requests.at(-1).text).not.toContain('WRONG TURN');
  expect([read(root, 'mine.txt'), read(root, 'other.txt'), fs.existsSync(`${root}/junk.txt`)]).toEqual([
    'before\n',
    'after\n',
    false,
  ]);
  expect(read(root, `${RUN}/discarded.patch`)).toContain('WRONG TURN');
  expect((await stage(root, 'retry')).reason).toBe('used');
});

test.each(Object.keys(STOPS))('continue after %s keeps the exchange and its edits', async (how) => {
  const { root, approved, say, requests } = await example();
  await approved();
  say(FIX);
  await STOPS[how](root, say);
  say(finish());
  expect(await stage(root, 'continue')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  expect(requests.at(-1).answers).toHaveLength(2);
  expect((await runner(root, ['audit', 'verify', `${RUN}/audit.jsonl`])).code).toBe(0);
});

test('on another machine, continue starts from the saved patch and note', async () => {
  const { root, approved, say, requests } = await example();
  const remote = addRemote(root);
  await approved({}, ['--store', 'git']);
  say(FIX, OUTAGE, finish());
  await stage(root, 'act', ['--store', 'git']);
  const there = clone(remote, '--depth', '1');
  expect(await command(there, 'continue', ['--store', 'git'])).toMatchObject({
    status: 'succeeded',
    changed: ['value.txt'],
  });
  expect(requests.at(-1).text).toContain('edit_file value.txt');
});

test('a long act saves its work as it renews its claim, so another machine goes on after a kill', async () => {
  const { root, approved, say } = await example();
  const remote = addRemote(root);
  await approved({}, ['--store', 'git']);
  const { turn, reached } = hang();
  say(FIX, turn, finish());
  const hurried = preload('const slow = setInterval; setInterval = (tick, ms) => slow(tick, ms / 200)');
  const { child, done } = startRunner(root, ['act', 'task.yaml', '--store', 'git'], hurried);
  await reached;
  await until(() => /"patch": ?"\w/.test(git(remote, 'log', '--glob=refs/runner', '-p')));
  child.kill('SIGKILL');
  await done;
  const resumed = await stage(clone(remote), 'continue', ['--store', 'git']);
  expect(resumed).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
});

test('recovery stays inside the budget, a kill included, and then asks for more', async () => {
  const { root, approved, say, requests } = await example({ task: { limits: { iterations: 3 } } });
  await approved();
  say(FIX);
  await killed(root, say, 'act');
  say(look('other.txt'));
  expect(await stage(root, 'continue')).toMatchObject({ reason: 'limit', usage: { requests: 1 } });
  const asked = requests.length;
  const paused = await stage(root, 'continue');
  expect(paused).toMatchObject({ code: 4, summary: expect.stringContaining('limits.iterations') });
  expect(requests).toHaveLength(asked);
  await stage(root, 'approve', [paused.plan_id]);
  say(finish());
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
});

test("the policy's ceiling cannot be asked past", async () => {
  const { root, approved, say } = await example({ policy: { limits: { iterations: 2 } } });
  await approved();
  say(FIX);
  await stage(root, 'act');
  expect(await stage(root, 'continue')).toMatchObject({ code: 1, reason: 'limit' });
});

test('planning is continued and retried too', async () => {
  const { root, say, requests } = await example();
  say(look());
  await killed(root, say, 'plan');
  say(OUTAGE, PLAN);
  expect((await stage(root, 'continue')).reason).toBe('model');
  expect(requests.at(-1).answers).toHaveLength(1);
  expect((await command(root, 'retry')).status).toBe('planned');
  expect(requests.at(-1).answers).toHaveLength(0);
});

test('a kill at any point leaves state that the next command reads', async () => {
  const standing = [{ name: 'all', expires: '2999-01-01', paths: ['value.txt'] }];
  for (let lines = 1; lines <= 14; lines += 2) {
    const { root, say } = await example({ policy: { approvals: { standing } } });
    // This model does what the conversation calls for, however often it is restarted.
    const turn = ({ tools, body }) => {
      say(turn);
      if (tools.includes('submit_plan')) return PLAN;
      if (read(root, 'value.txt') === 'fixed\n') return finish();
      return body.messages.at(-1).role === 'tool' ? FIX[1] : FIX[0];
    };
    say(turn);
    const { child, output, done } = startRunner(root, ['run', 'task.yaml']);
    while (child.exitCode === null && output.stderr.split('\n').length <= lines) await sleep(1);
    child.kill('SIGKILL');
    await done;
    const next = await stage(root, 'run');
    expect(['succeeded', 'waiting'], `killed at line ${lines}: ${next.summary}`).toContain(next.status);
    expect(read(root, `${RUN}/changes.patch`)).toContain('+fixed');
  }
});
