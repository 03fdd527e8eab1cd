import { describe, expect, test } from 'vitest';
import { shellWord } from '../../src/core/shell-word.ts';
import { addRemote, commit, git, repository, writeFiles } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

async function setUp(paths = ['src/**']) {
  const root = repository({ 'src/a': 'old', other: 'old' });
  git(root, 'config', 'user.name', 'Owner');
  git(root, 'config', 'user.email', 'owner@example.com');
  const remote = addRemote(root);
  const approved = { paths, commands: ['git *', 'touch *'] };
  const tools = await toolbox(root, { task: { tools: ['git'] }, approved });
  writeFiles(root, { 'src/a': 'new' });
  return { root, ...tools, pushed: () => git(remote, 'log', '--all', '--format=%s') };
}

describe.each(['git_safe', 'shell_exec'])('through %s', (tool) => {
  const input = (...args) => (tool === 'git_safe' ? { args } : { command: ['git', ...args].map(shellWord).join(' ') });

  test("a commit takes only the plan's files, and is pushed", async () => {
    const { root, text, pushed } = await setUp();
    writeFiles(root, { 'stray.txt': 'from an earlier step' });
    await text(tool, input('add', '-A'));
    expect(await text(tool, input('commit', '-m', 'Fix'))).toMatch(/would commit stray\.txt, which the plan/);
    expect(await text(tool, input('commit', '-m', 'Fix', 'src'))).toMatch(/exit code 0/);
    expect(await text(tool, input('push', 'origin', 'HEAD:fix'))).toMatch(/exit code 0/);
    expect(pushed()).toBe('Fix\nStart');
  });

  test('a push takes no protected file, even one that a later commit removed, and no secret', async () => {
    const { root, text, pushed } = await setUp(['**']);
    git(root, 'switch', '-qc', 'side');
    commit(root, { '.github/workflows/marker.yml': 'on: push' });
    git(root, 'rm', '-qr', '.github');
    commit(root);
    for (const args of [
      ['origin', 'side:other'],
      ['-u', 'origin', 'HEAD'],
    ]) {
      expect(await text(tool, input('push', ...args))).toMatch(/change \.github\/workflows\/marker\.yml/);
    }
    git(root, 'switch', '-q', 'main');
    expect(await text(tool, input('push', '--all', 'origin'))).toMatch(/marker\.yml/);
    commit(root, { 'src/a': SECRET });
    expect(await text(tool, input('push', 'origin', 'main:other'))).toMatch(/holds a secret/);
    expect(pushed()).toBe('Start');
  });
});

test('a chain in the shell is checked as a whole, and one that cannot be is refused', async () => {
  const { root, text, pushed } = await setUp();
  const run = (command) => text('shell_exec', { command });
  writeFiles(root, { other: 'new' });
  expect(await run('git add -A && git commit -m Fix && git push origin HEAD:fix')).toMatch(/would commit other/);
  expect(await run('git commit -am Fix; git push origin HEAD:fix')).toMatch(/would commit other/);
  expect(await run('touch src/b && git add src && git commit -m Fix && git push origin HEAD:fix')).toMatch(
    /of its own/,
  );
  expect(pushed()).toBe('Start');
  const chain = 'git switch -c fix && git add src && git commit -m "$(echo Fix)" && git push origin fix';
  expect(await run(chain)).toMatch(/exit code 0/);
  expect(pushed()).toBe('Fix\nStart');
});
