import { expect, test } from 'vitest';
import { runProcess } from '../../src/os/process.ts';
import { sleeper } from '../sandbox/support.ts';

const bash = (script, options) =>
  runProcess('bash', ['--norc', '-c', script], { cwd: '/', env: { PATH: process.env.PATH }, ...options });

test('passes input and exactly the given environment, and keeps the streams apart', async () => {
  const result = await bash('cat; echo "[$HOME]" >&2; exit 4', { input: 'in' });
  expect(result).toEqual({ exit_code: 4, timed_out: false, stdout: 'in', stderr: '[]\n' });
});

test('copes with input that is never read, and bounds the output', async () => {
  const result = await bash('head -c 3000000 /dev/zero', { input: 'x'.repeat(3_000_000) });
  expect([result.exit_code, result.stdout.length]).toEqual([0, 1024 * 1024]);
});

test('reports a program that is missing', async () => {
  const result = await runProcess('no-such-program', [], { cwd: '/', env: {} });
  expect(result).toMatchObject({ exit_code: 127, stderr: expect.stringContaining('ENOENT') });
});

test('ends the whole group: at the end, at the deadline and at the signal', async () => {
  const sleep = sleeper();
  expect(await bash(`${sleep.command} & echo ok`)).toMatchObject({ exit_code: 0, stdout: 'ok\n' });
  const stubborn = `trap '' TERM; ${sleep.command} & wait`;
  expect(await bash(stubborn, { timeout: 0.2 })).toMatchObject({ exit_code: 124, timed_out: true });
  expect((await bash(stubborn, { signal: AbortSignal.timeout(200) })).exit_code).toBeGreaterThan(128);
  await expect.poll(sleep.count, { timeout: 30_000 }).toBe(0);
});
