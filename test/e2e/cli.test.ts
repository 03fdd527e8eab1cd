import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { finish, runner, stage } from '../support/cli.ts';
import { example, json, PLAN, RUN } from '../support/example.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

test('help lists every command, and each has an example', async () => {
  const { stdout } = await runner('.', ['--help']);
  const commands = [...stdout.matchAll(/^ {2}runner (\w+)(?: [<[]\S+)* {2,}/gm)].map(([, name]) => name);
  expect(new Set(commands).size).toBe(16);
  expect((await runner('.', ['approve', '--help'])).stdout).toMatch(/--trust.*Examples/s);
  expect((await runner('.', ['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  [['plna', 'task.yaml'], 'plan'],
  [[], 'Name a command'],
  [['task.yaml'], 'runner plan task.yaml'],
  [['plan'], 'runner plan <task>'],
  [['plan', 'task.yaml', '--polcy', 'x'], 'polcy'],
  [['plan', 'task.yaml', '--store', 'cloud'], 'folder'],
  [['plan', 'task.yaml', '--input', 'hint'], 'KEY=VALUE'],
  [['plan', 'task.yaml', '--dir', 'a', '--dir', 'b'], 'more than once'],
  [['plan', 'task.yaml', '--dir', '.'], 'a folder of its own'],
  [['plan', 'absent.yaml'], 'absent.yaml'],
  [['explain'], 'after --'],
  [['audit', 'verify', 'absent.jsonl'], 'absent.jsonl'],
])('%j is invalid, and says why', async (args, said) => {
  const root = repository({ 'task.yaml': { prompt: 'Fix it', model: 'ollama/none' } });
  const { code, stderr, result } = await runner(root, [...args, '--json']);
  expect([code, result.status]).toEqual([2, 'invalid']);
  expect(stderr).toContain(said);
});

test('a bad task gives all its problems with their places, and a result file', async () => {
  const root = repository({ 'task.yaml': 'prompt: Fix it\nmodel: ollama/none\nverfy: [x]\npublish: pull-requests\n' });
  const { code, stdout, stderr } = await runner(root, ['--plan', 'task.yaml']);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/task.yaml:3:1.*"verify".*task.yaml:4:/s);
  expect(json(root, `${RUN}/result.json`).status).toBe('invalid');
});

test('a folder outside git is refused with the remedy', async () => {
  const folder = scratch({ 'task.yaml': { prompt: 'Fix it', model: 'ollama/none' } });
  expect(await stage(folder, 'plan')).toMatchObject({ code: 2, summary: expect.stringContaining('git init') });
});

test('--outputs is dotenv that a shell can source, whatever the model said', async () => {
  const { root, say } = await example({ task: { verify: [] } });
  const summary = 'it\'s $(echo run) `echo run` "quoted"\nRUNNER_STATUS=forged';
  say(finish(summary));
  await stage(root, 'plan', ['--outputs', 'out.env']);
  const printed = execFileSync('bash', ['-c', '. ./out.env; printf "%s\\n" "$RUNNER_STATUS" "$RUNNER_RESULT"'], {
    cwd: root,
    encoding: 'utf8',
  });
  const [status, result] = printed.split('\n');
  expect([status, JSON.parse(result).summary]).toEqual(['no_changes', summary]);
});

test('the line in plan.md approves the plan as it stands', async () => {
  const { root, say } = await example();
  say(PLAN);
  await stage(root, 'plan', ['--dir', `${scratch()}/a run's folder`, '--plan-file', 'plan.json']);
  const { approve_with, id } = json(root, 'plan.json');
  const words = execFileSync('bash', ['-c', `printf '%s\\n' ${approve_with}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  expect((await runner(root, [...words.slice(1), id])).code).toBe(0);
});

test('explain takes a script, words or a batch', async () => {
  const root = repository({ 'all.jsonl': '{"command":"ls"}\r\n\n{"command":"find . -delete"}\n' });
  const row = async (...args) => JSON.parse((await runner(root, ['explain', '--json', ...args])).stdout);
  expect(await row('--mode', 'act', '--', 'ls; touch x')).toMatchObject({ class: 'write', decision: 'ask' });
  expect(await row('--', 'grep', 'a; touch x', 'all.jsonl')).toMatchObject({ class: 'read', decision: 'allow' });
  const { stdout } = await runner(root, ['explain', '--batch', 'all.jsonl']);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).decision),
  ).toEqual(['allow', 'deny']);
});

test('check names each problem with its remedy, and calls no model', async () => {
  const { root, requests } = await example();
  expect(await stage(root, 'check')).toMatchObject({ code: 0, status: 'succeeded' });
  const task = json(root, 'task.yaml');
  const broken = {
    model: { ...task.model, api_key_env: 'MY_KEY' },
    publish: 'pull_request',
    mcp_servers: { gone: { command: 'no-such-server' } },
  };
  writeFiles(root, { 'task.yaml': { ...task, ...broken } });
  const { code, findings } = await stage(root, 'check');
  expect(code).toBe(2);
  expect(findings.filter(({ level }) => level === 'problem').map(({ subject }) => subject)).toEqual([
    'model',
    'mcp',
    'publish',
  ]);
  expect(requests).toEqual([]);
});
