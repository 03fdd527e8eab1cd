import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandResult } from '../../src/tools/command-result.ts';
import { repository } from '../support/scratch.ts';
import { toolbox } from './toolbox.ts';

const trusted = { policy: { approval_mode: 'allow' } };

test('always shows the exit code, and any but 0 is an error', async () => {
  const { call } = await toolbox(repository({ 'src/a': '' }), trusted);
  expect(await call('shell_exec', { command: 'ls', working_dir: 'src' })).toEqual({
    text: 'a\n[exit code 0]',
    outcome: 'exit 0',
    error: false,
  });
  expect(await call('shell_exec', { command: 'exit 3' })).toMatchObject({ text: '[exit code 3]', error: true });
  expect((await call('shell_exec', { command: 'sleep 60', timeout: 0.1 })).text).toMatch(/timed out.*exit code 124/s);
});

test('the advice about cut output works', async () => {
  const { text } = await toolbox(repository(), trusted);
  const output = await text('shell_exec', { command: 'seq 100000' });
  const [, path] = output.match(/grep_search or read_file with path (.*)\]/);
  expect(output).not.toContain('\n50000\n');
  expect(await text('grep_search', { pattern: '^50000$', path })).toBe(`${path}:50000:50000`);
});

test('a probe runs on the copy', async () => {
  const root = repository();
  const { text } = await toolbox(root, { mode: 'plan', granted: ['touch made'] });
  expect(await text('shell_exec', { command: 'touch made' })).toBe('[exit code 0]');
  expect(fs.readdirSync(root)).toEqual(['.git']);
});

test('refused hosts come with the way to ask for them', () => {
  const result = { exit_code: 1, timed_out: false, output: '', refused_hosts: ['example.com'] };
  expect(commandResult(result, 'act').text).toMatch(/example\.com.*request_approval/);
  expect(commandResult(result, 'plan').text).toMatch(/example\.com.*plan's hosts/);
});
