import { expect, test } from 'vitest';
import { whyNotRun } from '../../src/checks/problems.ts';
import { needSandbox } from '../sandbox/support.ts';
import { submit } from '../support/cli.ts';
import { stage } from '../support/library.ts';
import { FIXING, NEW_TEST, project, submitDiff, write } from '../support/project.ts';

const failure = (more) => ({ exit_code: 1, output: '', refused_hosts: [], ...more });

test.each([
  ['pytest', { exit_code: 127 }, /program is missing/],
  ['python -m pytest', { output: '/usr/bin/python: No module named pytest' }, /pytest is not installed/],
  ['npm test', { output: 'npm error Missing script: "test"' }, /lacks the script/],
  ['npm ci', { refused_hosts: ['registry.example'] }, /refused registry.example/],
  ['npm ci', { output: 'npm error code E401' }, /could not be installed/],
  ['npm ci', { output: 'npm error RequestError: getaddrinfo EAI_AGAIN data.example' }, /ignores HTTPS_PROXY/],
  ['pip install x', { output: 'ERROR: No matching distribution found for x' }, /could not be installed/],
  ['mvn test', { output: '[ERROR] Could not resolve dependencies for project' }, /could not be installed/],
])('%s with %j says nothing about the code', (command, result, why) => {
  expect(whyNotRun(command, failure(result))).toMatch(why);
});

test.each([
  ['python -m pytest', { output: "E   ModuleNotFoundError: No module named 'slug'" }],
  ['npm test', { output: 'AssertionError: expected 404 to be 200' }],
  ['npm test', { exit_code: 0, refused_hosts: ['telemetry.example'] }],
])('%s with %j does', (command, result) => expect(whyNotRun(command, failure(result))).toBeUndefined());

test('in a plan, a probe that could not start does not look like one that failed', async () => {
  const { root, script, folder } = project({ probes: ['no-such-program', 'false'] });
  script([submit({ paths: ['sum.sh'] })]);
  await stage(root, 'plan');
  expect(folder('plan.md')).toMatch(/⚠️ `no-such-program` could not run.*❌ The runner ran `false`/s);
  expect(folder('plan.md').match(/❌/g)).toHaveLength(1);
});

test('a check that cannot start without the change is no proof of it', async (context) => {
  await needSandbox(context);
  const { root, script, plan, folder } = project({ rehearse: true, verify: ['bash new.sh'] });
  script([...FIXING, write('new.sh', 'sh check.sh\n'), write('tests/add.sh', NEW_TEST), submitDiff()]);
  expect((await stage(root, 'plan')).status).toBe('planned');
  expect(plan().proof).toBeUndefined();
  expect(folder('plan.md')).toMatch(/could not run: a program is missing.*✅ passed/);
});

test('a failed check names the secret files that were hidden from it', async (context) => {
  await needSandbox(context);
  const files = { '.env.test': 'PORT=1\n', '.env.example': 'PORT=\n' };
  const { root, script } = project(
    { rehearse: true, verify: ['grep PORT .env.example && grep PORT .env.test'] },
    files,
  );
  script([...FIXING, submitDiff(), submitDiff(), submitDiff()]);
  const { reason, events } = await stage(root, 'plan');
  expect(reason).toBe('verify');
  expect(events.findLast(({ type }) => type === 'check').output).toMatch(/^PORT=\n.*Hidden .*: \.env\.test\.$/s);
});
