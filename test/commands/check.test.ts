import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../src/commands/check.ts';
import { BARE_ENV, runner } from '../support/cli.ts';
import { project } from '../support/project.ts';
import { git, scratch, writeFiles } from '../support/scratch.ts';

function ready(task, files) {
  const { root, script } = project(task, files);
  script([]);
  return root;
}

async function examine(cwd, more = {}) {
  const { status, findings } = await check({ task: 'task.yaml', cwd, env: BARE_ENV, ...more });
  const notable = findings.filter(({ level, subject }) => level !== 'ok' && !['sandbox', 'model'].includes(subject));
  return [status, ...notable.map(({ level, subject, message }) => `${level} ${subject}: ${message}`)];
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('--run sets up and checks a throw-away tree, shows its steps, and leaves nothing', async () => {
  const root = ready({ setup: ['echo made > made'], verify: ['test -s made', 'test "$CI" = true'] });
  const TMPDIR = scratch();
  writeFiles(root, { 'notes.txt': 'uncommitted' });
  const { code, stdout, stderr } = await runner(root, ['check', 'task.yaml', '--run'], { TMPDIR });
  expect(stdout).toContain('✓ setup: echo made > made\n✓ verify: test -s made\n✓ verify: test "$CI" = true\n');
  expect(stderr).toContain('test -s made → exit 0');
  expect([code, git(root, 'status', '--porcelain', '--ignored').trim()]).toEqual([0, '?? notes.txt']);
  expect([fs.existsSync(path.join(root, '.runner')), fs.readdirSync(TMPDIR)]).toEqual([false, []]);
});

test.each([
  [{ setup: ['echo no lock file; exit 3'] }, 'invalid', /^problem setup: .* exited 3\.\n +no lock file$/],
  [{ verify: ['./missing'] }, 'invalid', /^problem verify: .*a program is missing/],
  [{ verify: ['echo 1 failed; false'] }, 'succeeded', /^warning verify: .*must make it pass\.\n +1 failed$/],
])('--run with %j is %s', async (task, status, finding) => {
  const root = ready(task);
  expect(await examine(root)).toEqual(['succeeded']);
  expect(await examine(root, { run: true })).toEqual([status, ...like(finding)]);
});

test('--run can be cancelled', async () => {
  const stop = new AbortController();
  const options = { run: true, signal: stop.signal, onEvent: ({ type }) => type === 'step_start' && stop.abort() };
  expect(await examine(ready({ setup: ['sleep 60'] }), options)).toEqual(['cancelled']);
});

test('a host with a private address needs network.private', async () => {
  const task = { hosts: ['localhost:4873', '*.example.com'], policy: 'policy.yaml' };
  const [, ...found] = await examine(ready(task, { 'policy.yaml': { sandbox: 'auto' } }));
  expect(found).toEqual(like(/hosts: .*localhost:4873\..*network\.private/));
  const listed = { 'policy.yaml': { network: { private: ['localhost:4873'] } } };
  expect(await examine(ready(task, listed))).toEqual(['succeeded']);
});

test('a placeholder that is left in a pipeline is named with its line', async () => {
  const root = ready({}, { '.github/workflows/a.yml': '# OWNER/gated-runner\n- uses: OWNER/gated-runner@v1\n' });
  expect(await examine(root)).toEqual(['succeeded', ...like(/workflows\/a\.yml:2 still says OWNER/)]);
});
