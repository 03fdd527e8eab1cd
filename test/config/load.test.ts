import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { stringify as toToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { nameFromFile, TASK_NAME } from '../../src/config/name.ts';
import { renderPrompt } from '../../src/config/prompt.ts';
import { scratch } from '../support/scratch.ts';

const MINIMAL = { prompt: 'Fix it.', model: 'anthropic/claude' };

const load = (files, options = {}) =>
  loadConfig({ task: Object.keys(files)[0], cwd: scratch(files), env: {}, ...options });
const loadTask = (keys, options) => load({ 'task.json': { ...MINIMAL, ...keys } }, options);
const problems = (loading) =>
  loading.then(
    () => [],
    (error) => error.outcome.summary.split('\n'),
  );

test('a prompt and a model are enough', async () => {
  const config = await loadTask({});
  const model = { provider: 'anthropic', name: 'claude' };
  expect(config.task).toEqual({
    name: 'task',
    prompt: 'Fix it.',
    inputs: {},
    model: { plan: model, act: model },
    tools: [],
    edit_tool: 'search_replace',
    probes: [],
    verify: [],
    hosts: [],
    env: [],
    limits: {},
    mcp_servers: {},
    memory: {},
    publish: 'none',
  });
  expect(config.policy.map((layer) => layer.source(['sandbox']))).toEqual(['default']);
  expect(config.warnings).toEqual([]);
});

test('hooks and servers get their defaults, and keep their ${NAME}', async () => {
  const config = await load({
    'task.yaml': `
prompt: Fix it.
model: anthropic/claude
policy: policy.json
mcp_servers:
  tracker: { command: npx, args: [some-server, 8080], read_only: "get_*" }
  docs: { url: "\${DOCS_URL}", timeout: 2m, optional: yes }
hooks:
  on_session_end: [{ type: http, url: "\${HOOK_URL}", secret_env: HOOK_SECRET, timeout: 10 }]
  pre_tool_use: { command: ./guard.sh, matcher: null, blocking: true }`,
    'policy.json': { hooks: { pre_tool_use: { command: './central.sh' } } },
  });
  const server = { read_only: [], trust_annotations: false, optional: false, timeout: 60 };
  expect(config.task.mcp_servers).toEqual({
    tracker: { ...server, command: 'npx', args: ['some-server', '8080'], env: {}, read_only: ['get_*'] },
    docs: { ...server, url: '${DOCS_URL}', headers: {}, timeout: 120, optional: true },
  });
  expect(config.hooks.on_session_end).toEqual([
    {
      type: 'http',
      url: '${HOOK_URL}',
      headers: {},
      secret_env: 'HOOK_SECRET',
      format: 'json',
      timeout: 10,
      blocking: false,
    },
  ]);
  expect(config.hooks.pre_tool_use).toEqual([
    { type: 'command', command: './central.sh', env: [], timeout: 30, blocking: false },
    { type: 'command', command: './guard.sh', env: [], timeout: 30, blocking: true },
  ]);
});

test("a task's paths start from the task file, and a flag's from the current folder", async () => {
  const cwd = scratch({
    'mes tâches/été.yaml': 'prompt_file: à faire.md\nmodel: replay/turns.json\npolicy: p.yaml\nmemory: { dir: notes }',
    'mes tâches/à faire.md': 'Fix it.',
    'mes tâches/p.yaml': 'approvals: { signers: ../signers }',
    signers: 'reviewer ssh-ed25519 AAAA',
    'p.yaml': 'sandbox: required',
  });
  const at = (...names) => names.map((name) => path.join(cwd, name));
  const options = { task: 'mes tâches/été.yaml', policy: ['p.yaml'], cwd, env: {} };
  const config = await loadConfig(options);
  expect(config.task).toMatchObject({ name: 'ete', prompt: 'Fix it.' });
  expect([config.task.model.act.name, config.task.memory.dir]).toEqual(at('mes tâches/turns.json', 'mes tâches/notes'));
  expect(config.files).toEqual(
    at('mes tâches/été.yaml', 'mes tâches/à faire.md', 'mes tâches/p.yaml', 'signers', 'p.yaml'),
  );
  expect([(await loadConfig({ ...options, model: 'replay/t.json' })).task.model.plan.name]).toEqual(at('t.json'));
});

test('files are listed by their real paths', async () => {
  const cwd = scratch({ 'real.json': MINIMAL });
  fs.symlinkSync('real.json', path.join(cwd, 'link.json'));
  expect((await loadConfig({ task: 'link.json', cwd, env: {} })).files).toContain(path.join(cwd, 'real.json'));
});

describe('model', () => {
  test('may differ by mode, and a name may hold slashes', async () => {
    const act = { provider: 'openai-compatible', name: 'm', base_url: 'http://127.0.0.1:1/v1', effort: 'high' };
    const { task } = await loadTask({ model: { plan: 'OpenRouter/vendor/Big', act } });
    expect(task.model).toEqual({ plan: { provider: 'openrouter', name: 'vendor/Big' }, act });
  });

  test('--model stands in for it, and leaves the digest alone', async () => {
    const flagged = await loadTask({ model: undefined }, { model: 'groq/fast' });
    const approving = await loadTask({ model: undefined }, { needsModel: false });
    expect(flagged.task.model.act).toEqual({ provider: 'groq', name: 'fast' });
    expect(flagged.digests).toEqual(approving.digests);
    expect((await loadTask({}, { model: 'groq/fast' })).digests).toEqual((await loadTask({})).digests);
  });
});

test('the problems of the task, its policies and the flags come together', async () => {
  const files = {
    'task.yaml':
      'prompt: Do {{ inputs.hnit }}\ninputs: { hint: "" }\nverfy: npm test\npolicy: [p.toml, strcit]\ntools: [gti]',
    'p.toml': '[[rules]]\ndecision = "denny"',
  };
  expect(await problems(load(files, { model: 'antropic/claude', inputs: { Hint: 'x' } }))).toEqual([
    'task.yaml:1:1: prompt: {{ inputs.hnit }} is not declared. Add it under "inputs". Did you mean "hint"?',
    'task.yaml:3:1: verfy: Unknown key. Did you mean "verify"?',
    'task.yaml:5:9: tools[0]: Unknown value "gti". Did you mean "git"?',
    'p.toml:2:1: rules[0].decision: Unknown value "denny". Did you mean "deny"?',
    'The policy strcit is neither a file nor a built-in one. Did you mean "strict"?',
    '--model: Unknown value "antropic". Did you mean "anthropic"?',
    'task.yaml has no input "Hint". Did you mean "hint"?',
  ]);
});

test.each([
  [{ prompt: undefined }, /There is no prompt/],
  [{ prompt_file: 'task.json' }, /There is a prompt too/],
  [{ prompt: undefined, prompt_file: 'gone.md' }, /prompt_file: Cannot read gone.md: there is no such file/],
  [{ model: undefined }, /There is no model/],
  [{ model: 'claude' }, /Expected provider\/name/],
  [{ model: { plan: 'groq/a' } }, /model.act: This key is required/],
  [{ model: { provider: 'groq', name: 'a', api_key_env: 'gsk-abc123' } }, /such as API_TOKEN, not its value.$/],
  [{ policy: 'gone.yaml' }, /The policy gone.yaml does not exist/],
  [{ verify: null }, /verify: This has no value/],
  [{ Verify: 'x' }, /Did you mean "verify"/],
  [{ hosts: 'https://example.com' }, /no scheme or path/],
  [{ limits: { minutes: 0 } }, /Must be more than 0/],
  [{ mcp_servers: { a__b: { command: 'x' } } }, /A server's name/],
  [{ hooks: { on_event: { command: 'x', blocking: true } } }, /Only a pre_tool_use hook can block/],
  [{ hooks: { on_event: { url: 'https://example.com' } } }, /type: This key is required. Use one of: http/],
  [{ 'a\n::error::b': 1 }, /a\\u\{a\}::error::b: Unknown key/],
  ...['..', '../x', 'a/b', 'a..b', '-a', 'a b', 'a.lock', 'x'.repeat(65)].map((name) => [
    { name },
    /name: The name goes/,
  ]),
])('%j is one problem', async (keys, message) => {
  expect(await problems(loadTask(keys))).toEqual([expect.stringMatching(message)]);
});

describe('digests', () => {
  const task = {
    prompt: 'Fix the café.',
    model: 'replay/turns.json',
    verify: ['npm test'],
    publish: 'push',
    limits: { cost_usd: 1.5, tokens: 100000 },
    memory: { dir: 'notes' },
    hooks: { on_event: [{ type: 'http', url: '${URL}', timeout: 60 }] },
  };

  test('follow meaning, not format, spelling, place or environment', async () => {
    const { digests } = await load({ 'task.json': task });
    const respelled = `# A comment.
hooks: { on_event: { timeout: 1m, url: "\${URL}", type: HTTP, blocking: no } }
limits: { tokens: 100_000, cost_usd: 1.50 }
memory: { dir: notes }
publish: Push
verify: npm test
tools: []
policy: Default
model: { provider: replay, name: turns.json }
prompt_file: prompt.md`;
    const others = [
      load({ 'task.toml': toToml(task) }, { env: { URL: 'https://example.com' } }),
      load({ 'deep/er/task.yml': respelled, 'deep/er/prompt.md': '\uFEFFFix the cafe\u0301.\r\n' }),
    ];
    for (const other of others) expect((await other).digests).toEqual(digests);
  });

  test('change with anything that matters', async () => {
    const changes = [
      {},
      { prompt: 'Other.' },
      { model: 'groq/a' },
      { verify: [] },
      { hooks: {} },
      { inputs: { a: 1 } },
    ];
    const configs = await Promise.all(changes.map((change) => load({ 'task.json': { ...task, ...change } })));
    expect(new Set(configs.map(({ digests }) => digests.task)).size).toBe(changes.length);
  });
});

test('inputs are filled in once, as text', async () => {
  const prompt = '{{inputs.a}} {{ inputs.b }} ${{ inputs.other }} {{ title }}';
  const config = await loadTask({ prompt, inputs: { a: '', b: 2 } }, { inputs: { a: '$& {{ inputs.b }}' } });
  expect(renderPrompt(config.task.prompt, config.inputs)).toBe('$& {{ inputs.b }} 2 ${{ inputs.other }} {{ title }}');
});

describe('a name taken from a file', () => {
  test.each([
    ['fix-tests.yaml', 'fix-tests'],
    ['node.v2.json', 'node.v2'],
    ['Résumé check (1).yaml', 'Resume-check-1'],
    ['Cargo.lock.yaml', 'Cargo-lock'],
  ])('%s is %s', (file, name) => expect(nameFromFile(file)).toBe(name));

  test('stays distinct in other scripts', () => {
    expect(nameFromFile('修正.yaml')).not.toBe(nameFromFile('更新.yaml'));
  });

  test('is always one that git accepts', () => {
    const stem = fc.oneof(
      fc.string({ unit: 'grapheme', maxLength: 90, size: 'max' }),
      fc.stringMatching(/^[a.\-_ ]*(\.lock)?$/),
    );
    const property = fc.property(stem, (text) => {
      const name = nameFromFile(`${text}.yaml`);
      expect(name).toMatch(TASK_NAME);
      expect(spawnSync('git', ['check-ref-format', `refs/runner/${name}`]).status).toBe(0);
    });
    fc.assert(property, { seed: 1, numRuns: 80 });
  });
});
