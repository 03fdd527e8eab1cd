/* The command as a process: its signals, its children and its pipes. */
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { BARE_ENV, DIST, finish, runner, startRunner } from '../support/cli.ts';
import { example, FIX, json, RUN, shell, until } from '../support/example.ts';
import { scratch } from '../support/scratch.ts';

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends the children and leaves a result, a patch and a sealed trail', async (signal, exit) => {
  const pidFile = path.join(scratch(), 'pid');
  const { root, approved, say } = await example({
    files: { 'slow.sh': `trap '' TERM; echo $$ > ${pidFile}; sleep 300` },
  });
  await approved({ commands: ['bash slow.sh'] });
  say(FIX, shell('bash slow.sh'));
  const { child, done } = startRunner(root, ['act', 'task.yaml', '--json']);
  await until(() => fs.existsSync(pidFile) && fs.statSync(pidFile).size > 0);
  child.kill(signal);
  const { code, result } = await done;
  expect(code).toBe(exit);
  expect(result).toMatchObject({ status: 'cancelled', changed: ['value.txt'] });
  expect(json(root, `${RUN}/result.json`).status).toBe('cancelled');
  expect((await runner(root, ['audit', 'verify', result.audit_path])).code).toBe(0);
  const stat = `/proc/${fs.readFileSync(pidFile, 'utf8').trim()}/stat`;
  expect(fs.existsSync(stat) && !/\) Z/.test(fs.readFileSync(stat, 'utf8'))).toBe(false);
});

test('a slow reader gets the whole result', async () => {
  const { root, approved, say } = await example({
    files: { 'many.sh': 'mkdir out; for n in $(seq 900); do : > out/$n-$(printf %0150d 0); done' },
  });
  await approved({ paths: ['value.txt', 'out/**'], commands: ['bash many.sh'] });
  say(FIX, shell('bash many.sh'), finish());
  const reader = `"$0" "$1" act task.yaml --json 2>/dev/null | { until grep -q changes.patch ${RUN}/result.json 2>/dev/null; do sleep 0.1; done; sleep 0.3; cat; }`;
  const child = spawn('bash', ['-c', reader, process.execPath, path.join(DIST, 'cli.cjs')], {
    cwd: root,
    env: BARE_ENV,
  });
  expect(JSON.parse(await text(child.stdout)).changed).toHaveLength(901);
});

test('a log that is redirected into the workspace is no part of the work', async () => {
  const { root, approved, fix } = await example();
  await approved();
  fix();
  const child = spawn(
    'bash',
    ['-c', '"$0" "$1" act task.yaml --json > out.json 2> log.txt', process.execPath, path.join(DIST, 'cli.cjs')],
    { cwd: root, env: BARE_ENV },
  );
  await new Promise((resolve) => child.on('close', resolve));
  expect(json(root, 'out.json')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
});
