import { describe, expect, test } from 'vitest';
import { approvalTerms, ceilings } from '../../src/commands/check/layers.ts';
import { loadConfig } from '../../src/config/load.ts';
import { loadPolicy } from '../../src/config/policy.ts';
import { scratch } from '../support/scratch.ts';

const TASK = { prompt: 'Fix it.', model: 'anthropic/claude' };
const TWO = 'approvals: { count: 2, self: false }\n';

const load = (files, options = {}) =>
  loadConfig({ task: 'task.yaml', cwd: scratch({ 'task.yaml': TASK, ...files }), env: {}, ...options });
const namesOf = ({ policy }) => policy.map((layer) => layer.source(['approvals']));

describe('GATED_RUNNER_POLICY', () => {
  const env = { GATED_RUNNER_POLICY: 'etc/machine.yaml' };

  test('is a layer on top of the default, and counts in the digest', async () => {
    const config = await load({ 'etc/machine.yaml': TWO }, { env });
    expect(namesOf(config)).toEqual(['default', 'etc/machine.yaml:1']);
    expect(config.digests.policy).not.toBe((await load({})).digests.policy);
  });

  test('stops the run if its file is missing', async () => {
    await expect(load({}, { env })).rejects.toThrow(/GATED_RUNNER_POLICY names .*machine.yaml, which does not exist/);
  });

  test('repeats neither a layer nor a hook', async () => {
    const hook = 'hooks: { on_event: { command: ./log.sh } }\n';
    const same = await load({ 'etc/machine.yaml': hook, 'p.yaml': hook }, { env, policy: ['p.yaml'] });
    expect(same.policy).toHaveLength(1);
    const stricter = await load({ 'etc/machine.yaml': TWO + hook, 'p.yaml': hook }, { env, policy: ['p.yaml'] });
    expect([stricter.policy.length, stricter.hooks.on_event.length]).toEqual([2, 1]);
  });
});

describe('models', () => {
  const files = { 'a.yaml': 'models: ["anthropic/*", "openai/*"]', 'b.yaml': 'sandbox: auto\nmodels: anthropic/*' };
  const policy = ['a.yaml', 'b.yaml'];

  test('must match in every layer, for each mode and for --model', async () => {
    expect((await load(files, { policy })).task.model.act.name).toBe('claude');
    const refusal = 'The policy at b.yaml:2 does not allow the model openai/gpt. Use one that matches anthropic/*.';
    await expect(load(files, { policy, model: 'openai/gpt' })).rejects.toThrow(refusal);
    const split = { ...TASK, model: { plan: 'anthropic/claude', act: 'openai/gpt' } };
    await expect(load({ ...files, 'task.yaml': split }, { policy })).rejects.toThrow(refusal);
  });
});

describe('a policy beside the task', () => {
  test.each([
    ['policy.yaml', TWO],
    ['policy.json', { approvals: { count: 2 } }],
    ['policy.toml', '[approvals]\ncount = 2'],
  ])('is pointed out when nothing uses it: %s', async (name, content) => {
    const { warnings, risks } = await load({ [name]: content });
    expect(risks).toEqual([expect.stringContaining(`add "policy: ${name}" to the task`)]);
    expect(warnings).toEqual(risks);
  });

  test.each([
    ['this task names it', { 'policy.yaml': TWO, 'task.yaml': { ...TASK, policy: 'policy.yaml' } }],
    ['another task names it', { 'policy.yaml': TWO, 'other.yaml': { ...TASK, policy: 'policy.yaml' } }],
    ["it is another tool's file", { '.eslintrc.json': { rules: { semi: 'off' } }, 'broken.yaml': 'rules: [' }],
  ])('is not when %s', async (_, files) => {
    expect((await load(files)).warnings).toEqual([]);
  });

  test('is not when a copy of it is in force', async () => {
    const env = { GATED_RUNNER_POLICY: 'etc/copy.yaml' };
    expect((await load({ 'policy.yaml': TWO, 'etc/copy.yaml': TWO }, { env })).warnings).toEqual([]);
  });

  test('is pointed out when another task names one whose name ends alike', async () => {
    const other = { 'other.yaml': { ...TASK, policy: 'other-policy.yaml' }, 'other-policy.yaml': 'sandbox: auto' };
    expect((await load({ 'policy.yaml': TWO, ...other })).risks).toEqual([expect.stringContaining(' policy.yaml ')]);
  });
});

test('check says which layer sets each rule', async () => {
  const cwd = scratch({
    'own.yaml': 'approvals: { count: 2, users: [lead] }\nlimits: { minutes: 10, cost_usd: 9 }\n',
    'org.yaml': 'approvals: { permission: maintain, self: false }\nlimits: { cost_usd: 0.5 }\nmodels: ["openai/*"]\n',
  });
  const { policy } = await loadPolicy({ policy: ['own.yaml'], cwd, env: { GATED_RUNNER_POLICY: 'org.yaml' } });
  expect(approvalTerms(policy)).toBe(
    '2 people (own.yaml:1), with maintain access (org.yaml:1), among lead (own.yaml:1), not whoever asked (org.yaml:1)',
  );
  expect(ceilings(policy)).toBe('cost_usd 0.5 (org.yaml:2), minutes 10 (own.yaml:2), models openai/* (org.yaml:3)');
});
