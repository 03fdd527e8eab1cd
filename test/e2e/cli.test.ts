import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { finish, runner, stage } from '../support/cli.ts';
import { example, json, PLAN, RUN, shell } from '../support/example.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';

test('help lists every command, and each has an example', async () => {
  const { stdout } = await runner('.', ['--help']);
  const commands = [...stdout.matchAll(/^ {2}runner (\w+)(?: [<[]\S+)* {2,}/gm)].map(([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(['plan', 'act', 'ask', 'respond', 'queue', 'init', 'mcp']));
  expect((await runner('.', ['help', 'reject'])).stdout).toMatch(
    /--close.*Examples.*--feedback "Leave the tests alone"/s,
  );
  expect((await runner('.', ['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  [['plna', 'task.yaml'], 'plan'],
  [[], 'Name a command'],
  [['task.yaml'], 'runner plan task.yaml'],
  [['plan'], 'missing.\nFor example: runner plan task.yaml'],
  [['explain', 'npm', 'test'], 'For example: runner explain -- '],
  [['--approve', 'task.yaml'], 'For example: runner approve'],
  [['report', 'absent'], 'no folder absent'],
  [['plan', 'task.yaml', '--polcy', 'x'], 'Did you mean --policy?'],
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

test('check tells what would stop a run from what would only disappoint', async () => {
  const check = async (setUp) => {
    const { code, findings } = await stage((await example(setUp)).root, 'check');
    const notable = findings.filter(({ level, subject }) => level !== 'ok' && subject !== 'sandbox');
    return [code, ...notable.map(({ level, message }) => `${level}: ${message}`)];
  };
  const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  const disappointing = {
    task: {
      probes: ['cd . && no-such-program', './built-later'],
      hosts: ['a.example:8080', 'b.example'],
      hooks: { on_session_end: [{ type: 'http', url: '${HOOK_URL}' }] },
    },
    policy: {
      network: { allow: ['a.example'] },
      approvals: { count: 2, standing: [{ name: 'old', expires: '2020-01-01' }] },
    },
  };
  expect(await check(disappointing)).toEqual([
    0,
    ...like(/no-such-program/, /b.example is outside/, /approvals.signers/, /old has expired/, /^warning.*HOOK_URL/),
  ]);

  const stopping = {
    tools: ['web'],
    web_search: { provider: 'brave' },
    mcp_servers: { one: { command: 'node server.js' }, two: { command: 'no-such-server' } },
    hooks: { pre_tool_use: [{ command: './guard.sh', blocking: true }] },
  };
  expect(await check({ task: stopping })).toEqual([
    2,
    ...like(/^problem.*BRAVE_API_KEY/, /"one".*`args`.*"two"/s, /^problem.*guard.sh/, /^warning.*guard.sh/),
  ]);
});

test('report sums cost and denials over the stages of a folder, and an approval is not a success', async () => {
  const { root, say, fix } = await example({ task: { model: { price: { input: 1, output: 1 } } } });
  const row = async () => (await runner(root, ['report', '.', '--json'])).result.runs[0];
  say(shell('touch x'), PLAN);
  const { plan_id, usage } = await stage(root, 'plan');
  await stage(root, 'approve', [plan_id]);
  expect(usage.cost_usd).toBeGreaterThan(0);
  expect(await row()).toMatchObject({ status: 'approved', plan_id, denials: 1, cost_usd: usage.cost_usd });
  fix();
  const acted = await stage(root, 'act');
  const cost_usd = expect.closeTo(usage.cost_usd + acted.usage.cost_usd, 9);
  expect(await row()).toMatchObject({ status: 'succeeded', plan_id, denials: 1, cost_usd });
});
