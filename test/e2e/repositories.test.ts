import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { finish, startRunner, submit } from '../support/cli.ts';
import { change, example, FIX, look, PLAN, RUN, shell, until, write } from '../support/example.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { need } from '../support/programs.ts';
import { FIXING, project, submitDiff } from '../support/project.ts';
import { addRemote, clone, commit, git, read, scratch } from '../support/scratch.ts';
import { withSubmodule } from '../support/submodules.ts';

const GIT_STORE = ['--store', 'git'];

test('a secret that is committed text is no leak, and one that is not still is', async () => {
  const env = { POSTGRES_PASSWORD: 'test_password', API_TOKEN: 'not-in-the-repository' };
  const files = { 'value.txt': 'def test_password_reset():\nbroken\n' };
  const { root, approved, say } = await example({ files, task: { publish: 'push' } });
  const remote = addRemote(root);
  await approved({ paths: ['value.txt', 'notes.md'] });
  say(FIX, write('notes.md', env.API_TOKEN), finish());
  expect((await stage(root, 'act', [], env)).summary).toContain('The changes to notes.md were undone');
  say(write('notes.md', 'Logs show [REDACTED].'), finish());
  expect(await stage(root, 'continue', [], env)).toMatchObject({ changed: ['notes.md', 'value.txt'] });
  expect(await stage(root, 'publish', [], env)).toMatchObject({ status: 'succeeded' });
  expect(git(remote, 'show', 'runner/task:notes.md')).toBe('Logs show [REDACTED].');
});

test('a template of secrets can be changed, and a plan cannot name the secrets themselves', async () => {
  const { root, approved, say, requests } = await example({ files: { '.env.example': 'A=\n', '.env.test': 'A=1\n' } });
  say(submit({ paths: ['.env.test'] }));
  await approved({ paths: ['value.txt', '.env.example'] });
  expect(requests.at(-1).text).toContain('It is a secret');
  say(FIX, look('.env.example'), change('A=', 'B=', '.env.example'), finish());
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['.env.example', 'value.txt'] });
});

test('the content of a file in Git LFS reaches the remote from another machine', async (context) => {
  need(context, 'git-lfs');
  const { root, approved, say } = await example({ task: { publish: 'push' } });
  const remote = addRemote(root);
  git(root, 'lfs', 'install', '--local');
  commit(root, { '.gitattributes': '*.dat filter=lfs -text\n' });
  git(root, 'push', '-q');
  await approved({ paths: ['value.txt', 'model.dat'] }, GIT_STORE);
  say(FIX, write('model.dat', 'weights'), finish());
  expect(await stage(root, 'act', GIT_STORE)).toMatchObject({ status: 'succeeded' });
  expect(await stage(clone(remote), 'publish', GIT_STORE)).toMatchObject({ status: 'succeeded' });

  const there = clone(remote, '-b', 'runner/task');
  git(there, 'lfs', 'install', '--local');
  git(there, 'lfs', 'pull');
  expect([git(remote, 'show', 'runner/task:model.dat'), read(there, 'model.dat')]).toEqual([
    expect.stringContaining('oid sha256:'),
    'weights',
  ]);
});

test('an act whose work the remote refuses as too large is paid for once', async () => {
  const standing = [
    { name: 'all', expires: '2999-01-01', paths: ['value.txt', 'data'], commands: ['seq 99999 > data'] },
  ];
  const { root, say, requests } = await example({ policy: { approvals: { standing } }, task: { publish: 'push' } });
  git(addRemote(root), 'config', 'receive.maxInputSize', '50000');
  const { paths, commands } = standing[0];
  say(submit({ paths, commands }), FIX, shell(commands[0]), finish());
  const refused = { status: 'failed', reason: 'limit', summary: expect.stringContaining('too large') };
  expect(await stage(root, 'run', GIT_STORE)).toMatchObject(refused);
  expect(await stage(root, 'run', GIT_STORE)).toMatchObject(refused);
  expect(requests).toHaveLength(5);
  expect(read(root, `${RUN}/changes.patch`)).toContain('+fixed');
});

test("a tick whose remote goes away keeps its act's work for the next", async () => {
  const standing = [{ name: 'all', expires: '2999-01-01', paths: ['value.txt'] }];
  const { root, say } = await example({ policy: { approvals: { standing } }, task: { publish: 'push' } });
  const remote = addRemote(root);
  const hook = path.join(remote, 'hooks/pre-receive');
  fs.mkdirSync(path.dirname(hook), { recursive: true });
  say(PLAN, FIX, () => {
    fs.writeFileSync(hook, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    return finish();
  });
  expect((await startRunner(root, ['run', 'task.yaml', ...GIT_STORE]).done).code).toBe(1);
  fs.rmSync(hook);
  say(finish());
  expect(await stage(root, 'run', GIT_STORE)).toMatchObject({ status: 'succeeded' });
  expect(git(remote, 'show', 'runner/task:value.txt')).toBe('fixed');
});

test('a kill during the checks loses no file that was set aside, and keeps none of theirs', async () => {
  const check = 'if [ ! -e .git/once ]; then touch report.xml .git/once; sleep 5; fi\n';
  const { root, approved, say } = await example({ files: { 'check.sh': check, 'make.sh': 'echo made > extra\n' } });
  await approved({ commands: ['bash make.sh'] });
  say(FIX, shell('bash make.sh'), finish());
  const { child, done } = startRunner(root, ['act', 'task.yaml']);
  await until(() => fs.existsSync(path.join(root, '.git/once')));
  child.kill('SIGKILL');
  await done;
  say(finish());
  expect(await stage(root, 'continue')).toMatchObject({ reason: 'amendment', changed: ['extra', 'value.txt'] });
  expect([read(root, 'extra'), fs.existsSync(path.join(root, 'report.xml'))]).toEqual(['made\n', false]);
});

test("retry keeps a file's mode, and what a person has written in it meanwhile", async () => {
  const rest = 'line\n'.repeat(9);
  const { root, approved, say } = await example({ files: { 'value.txt': `broken\n${rest}` } });
  const file = path.join(root, 'value.txt');
  fs.chmodSync(file, 0o600);
  await approved();
  say(look(), change('broken', 'wrong'), { status: 401 });
  await stage(root, 'act');
  fs.appendFileSync(file, 'mine\n');
  expect(await stage(root, 'retry')).toMatchObject({ reason: 'stale' });
  expect(read(root, 'value.txt')).toBe(`wrong\n${rest}mine\n`);

  fs.writeFileSync(file, `wrong\n${rest}`);
  say(FIX, finish());
  expect(await stage(root, 'retry')).toMatchObject({ status: 'succeeded' });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test("a rehearsal is checked against the target's submodule, which a tick fetches and a checkout must have", async () => {
  const { root: files, script } = project({ rehearse: true, publish: 'push', verify: ['grep 2 lib/version'] });
  const { root, bump } = withSubmodule({ 'task.yaml': read(files, 'task.yaml'), 'sum.sh': read(files, 'sum.sh') });
  bump('main');
  script([...FIXING, submitDiff()]);
  expect(await stage(root, 'plan')).toMatchObject({ reason: 'stale', summary: expect.stringContaining('lib differs') });
  expect(await stage(root, 'run', ['--dir', scratch()])).toMatchObject({
    status: 'planned',
    checks: [{ exit_code: 0 }],
  });
});

test('a rehearsed change to a file in Git LFS is checked and published from other machines', async (context) => {
  need(context, 'git-lfs');
  const { root, script } = project({ rehearse: true, publish: 'push', verify: ['grep new model.dat'] });
  const remote = addRemote(root);
  git(root, 'lfs', 'install', '--local');
  commit(root, { '.gitattributes': '*.dat filter=lfs -text\n', 'model.dat': 'old' });
  git(root, 'push', '-q');
  git(root, 'lfs', 'push', '--all', 'origin');
  function checkout(...flags) {
    const there = clone(remote, ...flags);
    git(there, 'lfs', 'install', '--local');
    git(there, 'lfs', 'pull');
    return there;
  }
  script([look('model.dat'), write('model.dat', 'new'), submitDiff()]);
  await planAndApprove(root, GIT_STORE);
  expect(await stage(checkout(), 'run', GIT_STORE)).toMatchObject({ status: 'succeeded', branch: 'runner/task' });
  expect(read(checkout('-b', 'runner/task'), 'model.dat')).toBe('new');
});

test('of ticks that race on several machines, one acts and none is red', async () => {
  const { root, approved, fix } = await example({ task: { publish: 'push' } });
  const remote = addRemote(root);
  await approved({}, GIT_STORE);
  fix();
  const ticks = [1, 2, 3].map(() => startRunner(clone(remote), ['run', 'task.yaml', '--json', ...GIT_STORE]).done);
  const results = await Promise.all(ticks);
  expect(results.map(({ code, result }) => code && result.summary)).toEqual([0, 0, 0]);
  expect(git(remote, 'rev-list', '--count', 'main..runner/task')).toBe('1');
});
