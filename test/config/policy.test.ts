import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadPolicy } from '../../src/config/policy.ts';
import { scratch } from '../support/scratch.ts';

const load = (files, options = {}) =>
  loadPolicy({ policy: Object.keys(files), cwd: scratch(files), env: {}, ...options });
const layerOf = async (text, options) => (await load({ 'p.yaml': text }, options)).policy[0];

test('the values that the default policy shows in its comments are the defaults', async () => {
  const shown = fs
    .readFileSync(new URL('../../policies/default.yaml', import.meta.url), 'utf8')
    .replace(/^# {3}/gm, '');
  const spelledOut = await load({ 'p.yaml': shown });
  expect(spelledOut.policy[0].source(['approvals', 'trust'])).toMatch(/^p.yaml:\d+$/);
  const settingsOf = ({ policy: [{ source: _, ...settings }] }) => ({
    ...settings,
    plan_mode: { rehearse: true, ...settings.plan_mode },
  });
  expect(settingsOf(spelledOut)).toEqual(settingsOf(await load({})));
});

test('each built-in policy loads by name, without warnings, whatever files lie about', async () => {
  const { policy, warnings } = await load(
    { strict: 'approval_mode: allow' },
    { policy: ['strict', 'read-only', 'trusted', 'default'] },
  );
  expect(warnings).toEqual([]);
  expect(policy.map((layer) => [layer.approval_mode, layer.confirm.bash, layer.approvals.trust.length])).toEqual([
    ['ask', true, 0],
    ['deny', true, 0],
    ['ask', false, 4],
    ['ask', true, 4],
  ]);
});

test.each(['gone.yaml', 'gone', '', '.'])('%j is an error, never the default', async (name) => {
  await expect(load({}, { policy: [name] })).rejects.toMatchObject({ outcome: { status: 'invalid' } });
});

test("JSON rules with other agents' tool names load without warnings", async () => {
  const rules = [
    { tool_id: 'aider_shell_tool', operation: '*', decision: 'ask' },
    { tool_id: '*', operation: 'get', decision: 'allow' },
  ];
  const { policy, warnings } = await load({
    'p.json': { rules, default_by_operation: { get: 'allow', set: 'ask' }, default_decision: 'ask' },
  });
  expect(policy[0].rules).toEqual(rules);
  expect(warnings).toEqual([]);
});

test.each([
  ['sandbox: off', { sandbox: 'off' }],
  ['sandbox: false', { sandbox: 'off' }],
  ['confirm: { bash: No, memory: on }', { confirm: { bash: false, write: true, memory: true, git: true } }],
  ['approvals: { expires: 12h }', { approvals: { expires: 43200 } }],
  ['rate_limit: { per_minute: "30", cooldown: 90s }', { rate_limit: { per_minute: 30, cooldown: 90 } }],
  ['plan_mode: { shell_allowlist: [] }', { plan_mode: { shell_allowlist: [], operators: 'parse' } }],
  ['network: { allow: Example.COM }', { network: { allow: ['example.com'], private: [] } }],
])('%s', async (text, settings) => expect(await layerOf(text)).toMatchObject(settings));

test('an operation falls to default_decision only where the file sets that', async () => {
  const partial = 'default_by_operation: { set: deny }';
  expect((await layerOf(partial)).default_by_operation).toEqual({ get: 'allow', set: 'deny' });
  expect((await layerOf(`${partial}\ndefault_decision: deny`)).default_by_operation).toEqual({ set: 'deny' });
});

test.each([
  ['approvals: { expires: 7 }', /duration with its unit/],
  ['approvals: { standing: { name: a, expires: "2027-01-01T10:00:00" } }', /time with its zone/],
  ['approvals: { standing: { name: a, expires: 2027-02-30 } }', /Expected a date/],
  ['approvals: { signers: gone }', /p.yaml:1:14: approvals.signers: Cannot read gone/],
  ['network:\n  allow:\n  # - example.com', /p.yaml:2:3: network.allow: This has no value/],
])('%j is refused', async (text, message) => expect(layerOf(text)).rejects.toThrow(message));

test('a date is the same moment in every format', async () => {
  const loaded = await load({
    'p.yaml': 'approvals: { standing: { name: docs, expires: 2027-06-30 } }',
    'p.toml': '[[approvals.standing]]\nname = "docs"\nexpires = 2027-06-30',
    'q.toml': '[[approvals.standing]]\nname = "docs"\nexpires = 2027-06-30 02:00:00+02:00',
  });
  expect(loaded.policy.map((layer) => layer.approvals.standing[0].expires)).toEqual(
    Array(3).fill('2027-06-30T00:00:00.000Z'),
  );
});

test('a layer says where each key was set', async () => {
  const { policy } = await load({
    'p.yaml': 'approvals:\n  count: 2\nrules:\n  - decision: allow\n  - decision: deny\ncommand_blacklist: "sudo *"',
    'p.json':
      '{"approvals":\n{"count": 2}, "rules": [\n\n{"decision": "allow"},\n{"decision": "deny"}],\n"command_blacklist": "x"}',
    'p.toml': '\napprovals.count = 2\n[[rules]]\ndecision = "allow"\n[[rules]]\ndecision = "deny"',
  });
  const sources = (key) => policy.map((layer) => layer.source(key));
  expect(sources(['approvals', 'count'])).toEqual(['p.yaml:2', 'p.json:2', 'p.toml:2']);
  expect(sources(['rules', 1])).toEqual(['p.yaml:5', 'p.json:5', 'p.toml:5']);
  expect(sources(['command_blacklist', 0])).toEqual(['p.yaml:6', 'p.json:6', 'p.toml']);
  expect(sources(['approvals', 'self'])).toEqual(['p.yaml', 'p.json', 'p.toml']);
});

test('settings that can have no effect draw warnings', async () => {
  const { warnings } = await load({
    'p.yaml': `rules:
  - { tool_id: shell_exe, decision: deny }
  - { tool_id: mcp__tracker, decision: deny }
  - { tool_id: "mcp__tracker__*", operation: run, decision: deny }
  - { tool_id: "*_issue", decision: deny }
default_decision: deny
hooks: { pre_tool_use: { command: ./guard.sh, matcher: shell_exce } }`,
  });
  expect(warnings).toEqual([
    'p.yaml:2:7: rules[0].tool_id: This matches no tool. Did you mean "shell_exec"?',
    expect.stringMatching(/^p.yaml:3:7: rules\[1\].tool_id: This matches no tool/),
    'p.yaml:4:35: rules[2].operation: This matches no operation. Use one of: get, set.',
    expect.stringMatching(/^p.yaml:6:1: default_decision: This never decides/),
    'p.yaml:7:47: hooks.pre_tool_use[0].matcher: This matches no tool. Did you mean "shell_exec"?',
  ]);
});

describe('switches', () => {
  test.each([
    ['sandbox: auto', 'false', false, 'REQUIRE_BASH_CONFIRMATION'],
    ['confirm: { bash: true }', 'false', true, 'p.yaml:1'],
    ['confirm: { bash: false }', 'TRUE', true, 'REQUIRE_BASH_CONFIRMATION'],
    ['confirm: { bash: false }', '', false, 'p.yaml:1'],
  ])('%s with REQUIRE_BASH_CONFIRMATION=%s', async (text, value, bash, source) => {
    const layer = await layerOf(text, { env: { REQUIRE_BASH_CONFIRMATION: value } });
    expect([layer.confirm.bash, layer.source(['confirm', 'bash'])]).toEqual([bash, source]);
  });

  test('a variable that is neither true nor false stops the run', async () => {
    await expect(load({}, { env: { REQUIRE_GIT_CONFIRMATION: 'flase' } })).rejects.toThrow(/REQUIRE_GIT_CONFIRMATION/);
  });

  test('--yes fills in only the layers that leave approval_mode open', async () => {
    const { policy } = await load({}, { policy: ['default', 'strict'], yes: true });
    expect(policy.map((layer) => [layer.approval_mode, layer.source(['approval_mode'])])).toEqual([
      ['allow', '--yes'],
      ['ask', 'strict:2'],
    ]);
  });
});

test('the digest covers switches, hooks and the text of the signers file', async () => {
  const signed = (name, text) =>
    load({ 'p.json': { approvals: { signers: name } }, [name]: text }, { policy: ['p.json'] });
  const distinct = await Promise.all([
    load({}),
    load({}, { yes: true }),
    load({}, { env: { REQUIRE_MEMORY_CONFIRMATION: '1' } }),
    load({ 'p.json': { hooks: { on_event: { command: 'true' } } } }),
    signed('signers', 'reviewer KEY\n'),
    signed('signers', 'stranger KEY\n'),
  ]);
  expect(new Set(distinct.map(({ digest }) => digest)).size).toBe(distinct.length);
  expect((await signed('moved', 'reviewer KEY\r\n')).digest).toBe(distinct[4].digest);
});
