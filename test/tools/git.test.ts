import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { refusalOf } from '../../src/tools/git/arguments.ts';
import { need } from '../support/programs.ts';
import { addRemote, commit, git, repository, scratch, writeFiles } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

const task = { tools: ['git'] };
const trusted = { task, policy: { approval_mode: 'allow' } };
const committed = (root) => git(root, 'show', '--format=', '--name-status', '--no-renames').split('\n');

/** A script that leaves a mark if anything runs it. */
function tripwire(root, name) {
  const mark = path.join(scratch(), 'ran');
  writeFiles(root, { [name]: `#!/bin/sh\ntouch ${mark}\ncat\n` });
  fs.chmodSync(path.join(root, name), 0o755);
  return () => fs.existsSync(mark);
}

test('plan mode reads and does not write, and an argument stays one word', async () => {
  const root = repository({ a: 'a' });
  writeFiles(root, { a: 'b' });
  const { call, text } = await toolbox(root, { task, mode: 'plan' });
  expect(await text('git_status_safe')).toBe('## main\n M a\n[exit code 0]');
  expect(await text('git_safe', { args: ['log', "--format=%s; $(echo 'x')"] })).toMatch(/^Start; \$\(echo 'x'\)\n/);
  expect(await call('git_safe', { args: ['add', 'a'] })).toMatchObject({ refused: true });
});

test('a git command that is a probe never touches the workspace', async () => {
  const root = repository();
  await (await toolbox(root, { task, mode: 'plan', granted: ['git tag v1'] })).call('git_safe', {
    args: ['tag', 'v1'],
  });
  expect(git(root, 'tag')).toBe('');
});

test('a commit works where the sandbox keeps .git read-only', async (context) => {
  need(context, 'bwrap');
  const root = repository();
  writeFiles(root, { a: 'a' });
  const { text } = await toolbox(root, { ...trusted, level: 'bubblewrap' });
  await text('git_commit_safe', { message: 'Add a' });
  expect(await text('git_safe', { args: ['log', '-1', '--format=%s'] })).toBe('Add a\n[exit code 0]');
});

test('git_commit_safe commits what the plan may write, with no identity set, and no secret', async () => {
  const root = repository({ 'src/old': 'a', 'src/gone': 'b', 'src/removed': 'c', other: 'd' });
  writeFiles(root, {
    'src/old': 'x',
    'src/*': 'x',
    'src/key': SECRET,
    'src/.env': 'x',
    other: 'x',
    '.runner/task/a': 'x',
  });
  fs.rmSync(path.join(root, 'src/gone'));
  git(root, 'rm', '-q', 'src/removed');
  git(root, 'add', 'src/.env');
  const { text } = await toolbox(root, { task, approved: { paths: ['src/**'], commands: ['git commit *'] } });
  expect(await text('git_commit_safe', { message: '--amend; git reset --hard' })).toMatch(
    /Left out.*src\/\.env.*exit code 0/s,
  );
  expect(committed(root)).toEqual(['A\tsrc/*', 'D\tsrc/gone', 'M\tsrc/old', 'D\tsrc/removed']);
  expect(git(root, 'log', '--format=%an %s')).toBe('gated-runner --amend; git reset --hard\nTest Start');
  expect(await text('git_commit_safe', { message: 'Again' })).toMatch(/nothing to commit/);
});

test("git_commit_safe keeps to the paths that it is given, and to the owner's identity", async () => {
  const root = repository();
  git(root, 'config', 'user.name', 'Owner');
  git(root, 'config', 'user.email', 'owner@example.com');
  writeFiles(root, { a: 'a', b: 'b' });
  await (await toolbox(root, trusted)).call('git_commit_safe', { message: 'A', paths: 'a' });
  expect([committed(root), git(root, 'log', '-1', '--format=%an')]).toEqual([['A\ta'], 'Owner']);
});

test('git_safe takes in no secret', async () => {
  const root = repository({ '.env': 'a', a: 'a' });
  writeFiles(root, { '.env': 'b', 'é key': SECRET });
  const { call } = await toolbox(root, trusted);
  for (const args of [
    ['add', '-A'],
    ['add', 'é key'],
    ['commit', '-am', 'x'],
    ['mv', '.env', 'shown'],
    ['stash', '-u'],
  ]) {
    expect(await call('git_safe', { args })).toMatchObject({ error: true, text: expect.stringMatching(/secret/) });
  }
  expect(git(root, 'diff', '--cached')).toBe('');
});

test('branches, commits, pushes, and says when an amended commit was pushed', async () => {
  const root = repository();
  const remote = addRemote(root);
  writeFiles(root, { a: 'a' });
  const { text } = await toolbox(root, trusted);
  for (const args of [
    ['switch', '-C', 'fix'],
    ['add', 'a'],
    ['commit', '-m', 'Fix --exec'],
    ['commit', '--amend', '-C', 'HEAD'],
    ['push', '-u', 'origin', 'fix'],
  ]) {
    expect(await text('git_safe', { args })).toMatch(/exit code 0/);
  }
  expect(git(remote, 'log', '-1', '--format=%s', 'fix')).toBe('Fix --exec');
  expect(await text('git_safe', { args: ['commit', '--amend'] })).toMatch(/already pushed.*exit code 0/s);
});

test('runs no hook and no filter', async () => {
  const root = repository({ '.gitattributes': '* filter=a=b' });
  const ran = [tripwire(root, 'hooks/pre-commit'), tripwire(root, 'clean.sh')];
  git(root, 'config', 'core.hooksPath', 'hooks');
  git(root, 'config', 'filter.a=b.clean', './clean.sh');
  expect(await (await toolbox(root, trusted)).text('git_commit_safe', { message: 'A' })).toMatch(/exit code 0/);
  expect(ran.map((has) => has())).toEqual([false, false]);
});

test('will not take settings from a file that commands can write', async () => {
  const included = repository({ settings: '' });
  git(included, 'config', 'include.path', '../settings');
  const nesting = repository();
  git(nesting, 'init', '-q', 'nested');
  commit(path.join(nesting, 'nested'), { a: 'a' });
  git(nesting, 'add', 'nested');
  writeFiles(included, { settings: '[user]\nname = x\n' });
  for (const root of [included, nesting]) {
    expect(await (await toolbox(root, trusted)).text('git_commit_safe', { message: 'A' })).toMatch(
      /takes settings from/,
    );
  }
});

test.each([
  'rebase -x ./script main',
  'rebase -ix./script',
  'rebase --exe=./script',
  'bisect run ./script',
  'submodule foreach ./script',
  'config core.editor ./script',
  '-C elsewhere commit',
  'commit -aF file',
  'clean -fdx',
  'stash --all',
  'tag --file=file v1',
  'fetch ./repository',
  'push https://example.com/a.git',
  'push -o origin ./repository',
  'push --repo=./repository',
  'pull --upload-pack=./script origin',
])('does not run git %s', (line) => {
  expect(refusalOf(line.split(' '), ['origin'])).toEqual(expect.any(String));
});

test.each([
  'commit -amFix',
  'push',
  'push --force-with-lease origin a',
  'fetch --depth=1 origin',
  'clean -fd',
  'checkout -- a',
])('leaves git %s to the gate', (line) => expect(refusalOf(line.split(' '), ['origin'])).toBeUndefined());
