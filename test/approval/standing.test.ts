import fc from 'fast-check';
import { expect, it } from 'vitest';
import { approvedScope, standingGrant } from '../../src/approval/standing.ts';
import { EMPTY } from '../../src/approval/state.ts';
import { decide } from '../../src/gate/decide.ts';
import { literalGlob } from '../../src/plan/draft.ts';
import { openGate, policyOf } from '../gate/harness.ts';
import { somePlan } from '../support/plans.ts';

const layerWith = (envelope, rest = {}) => ({
  ...rest,
  approvals: { standing: [{ name: 'routine', expires: '2999-01-01', paths: ['docs/**'], ...envelope }] },
});
const planOf = (fields) => somePlan({ commands: [], paths: ['docs/a.md'], ...fields });
const grantOf = (policy, plan, state = {}) => standingGrant({ ...EMPTY, revisions: [plan], ...state }, policy, 0);

it('judges the files and the size of the diff that a plan carries', async () => {
  const policy = await policyOf(layerWith({ diff_lines: 20 }));
  const covers = (files, lines) => Boolean(grantOf(policy, planOf({ work: { files, lines } })));
  expect([covers(['docs/a.md'], 20), covers(['docs/a.md'], 21), covers(['sum.js'], 1)]).toEqual([true, false, false]);
  expect(grantOf(policy, planOf({ paths: ['docs/[id]/a.md', 'docs/*.md'].map(literalGlob) }))).toBeDefined();
});

it('with diff_lines, leaves a push to a person, since it would leave before it is measured', async () => {
  const { context } = await openGate();
  const policy = await policyOf(layerWith({ commands: ['git *'], diff_lines: 20 }, { approval_mode: 'allow' }));
  const plans = ['git add -A', 'git push origin x', 'git *'].map((entry) => planOf({ commands: [entry] }));
  expect(plans.map((plan) => Boolean(grantOf(policy, plan)))).toEqual([true, false, false]);
  const approved = approvedScope(plans[0], grantOf(policy, plans[0]), policy);
  const call = { tool_id: 'git_safe', effects: [{ kind: 'git', args: ['push'] }] };
  expect(decide(call, { ...context, mode: 'act', policy, approved }).rule).toBe('approvals.standing');
});

it('answers an ask rule only for a command that it lists', async () => {
  const rules = [{ command: 'cat notes.txt', decision: 'ask' }];
  const plan = planOf({ commands: ['cat notes.txt | head'] });
  expect(grantOf(await policyOf(layerWith({})), plan)).toBeDefined();
  expect(grantOf(await policyOf(layerWith({}, { rules })), plan)).toBeUndefined();
  expect(grantOf(await policyOf(layerWith({ commands: ['cat *'] }, { rules })), plan)).toBeDefined();
});

it('does not let --yes answer an ask rule on a read, in whichever layer', async () => {
  const { context } = await openGate();
  const asking = layerWith({}, { approval_mode: 'allow', rules: [{ command: 'cat notes.txt', decision: 'ask' }] });
  const [policy, plan] = [await policyOf(layerWith({}), asking), planOf({})];
  const verdict = (script, grant) => {
    const gate = { ...context, mode: 'act', policy, approved: approvedScope(plan, grant, policy) };
    return decide({ tool_id: 'shell_exec', effects: [{ kind: 'run', script }] }, gate).decision;
  };
  expect(verdict('cat notes.txt', grantOf(policy, plan))).toBe('ask');
  expect(verdict('cat other.txt', grantOf(policy, plan))).toBe('allow');
  expect(verdict('cat notes.txt', { via: 'file' })).toBe('allow');
});

it('leaves the plan after a rejection to a person, but not the plan after an answer', async () => {
  const policy = await policyOf(layerWith({}));
  const plan = planOf({ revision: 2 });
  const after = (earlier) =>
    grantOf(policy, plan, { revisions: [earlier, plan], feedback: [{ plan_id: earlier.id, by: 'me', text: 'No' }] });
  expect(after(planOf({}))).toBeUndefined();
  expect(after(planOf({ question: 'Which page?' }))).toBeDefined();
});

it('lets nothing outside the envelope happen, whatever the policy', async () => {
  const { context } = await openGate();
  const run = (script) => ({ kind: 'run', script });
  // Each call, and the entry that an envelope must have for it.
  const calls = [
    ['write_file', { kind: 'write', path: 'docs/b.md' }, 'docs/**'],
    ['write_file', { kind: 'write', path: 'sum.js' }, '*.js'],
    ['shell_exec', run('echo > sum.js'), '*.js'],
    ['shell_exec', run('make'), 'make'],
    ['start_background_task', { ...run('make'), background: true }, 'make'],
    ['git_safe', { kind: 'git', args: ['push'] }, 'git push'],
    ['mcp__db__drop', { kind: 'mcp', readOnly: false }, 'mcp__db__*'],
    ['memory_store', { kind: 'remember' }, 'memory_store'],
  ];
  const scope = fc.record({
    commands: fc.subarray(['make', 'git push']),
    paths: fc.subarray(['docs/**', '*.js']),
    tools: fc.subarray(['mcp__db__*', 'memory_store']),
  });
  const loosening = fc.constantFrom(
    {},
    { approval_mode: 'allow' },
    { confirm: { bash: false, write: false, git: false } },
    { rules: [{ tool_id: '*', decision: 'allow' }] },
  );
  const layers = fc.array(fc.tuple(scope, loosening), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(layers, async (given) => {
    const policy = await policyOf(...given.map(([envelope, rest]) => layerWith(envelope, rest)));
    const isInside = (entry) => given.every(([envelope]) => Object.values(envelope).flat().includes(entry));
    const plan = planOf(
      Object.fromEntries(Object.entries(given[0][0]).map(([key, list]) => [key, list.filter(isInside)])),
    );
    const gate = { ...context, mode: 'act', policy, approved: approvedScope(plan, grantOf(policy, plan), policy) };
    const allowed = calls.filter(
      ([tool_id, effect]) => decide({ tool_id, effects: [effect] }, gate).decision === 'allow',
    );
    expect(allowed).toEqual(calls.filter(([, , entry]) => isInside(entry)));
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});
