import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fnmatch } from '../../src/core/fnmatch.ts';
import { decide } from '../../src/gate/decide.ts';
import { allowsOf } from '../../src/plan/allows.ts';
import { NO_PLAN, openGate, policyOf } from '../gate/harness.ts';

const TASK = { tools: [], mcp_servers: {}, hosts: [] };

const allows = async (layers, task = {}, plan = {}) =>
  allowsOf({ ...NO_PLAN, sandbox: 'bubblewrap', ...plan }, await policyOf(...layers), { ...TASK, ...task });

it('says what a plain plan cannot do', async () => {
  expect(await allows(['default'])).toEqual(['The model has no network.', 'The model may not commit or push.']);
});

it('is silent about a model that does not run', async () => {
  expect(await allows(['trusted'], { rehearse: true, tools: ['web', 'git'] })).toEqual([]);
});

it.each([
  [['default'], { tools: ['web'] }, {}, 'may fetch any web page'],
  [
    [{ rules: [{ tool_id: '*_background_task', decision: 'allow' }] }],
    { tools: ['background'] },
    {},
    'any command as a',
  ],
  [['default'], { tools: ['git'] }, { commands: ['git *'] }, 'may commit and push'],
  [['default'], { tools: ['git'] }, { commands: ['git commit -m *'] }, 'may commit, but not push'],
  [[{ rules: [{ command: 'npm run lint', decision: 'allow' }] }, 'trusted'], {}, {}, ': the command `npm run lint`.'],
])('for %j and %j, with %j', async (layers, task, plan, said) => {
  expect((await allows(layers, task, plan)).join('\n')).toContain(said);
});

it('leaves out what another layer takes back', async () => {
  expect(await allows(['trusted', 'default'])).toEqual(await allows(['default']));
});

const verdict = fc.constantFrom('allow', 'allow', 'ask', 'deny');
const optional = (model) => fc.record(model, { requiredKeys: [] });
const TOOLS = ['*', 'shell_exec', '*_background_task', 'git_*', 'git_commit_safe', 'web_*', 'write_file', 'edit_file'];
const rule = fc.oneof(
  fc.record({
    tool_id: fc.constantFrom(...TOOLS, 'memory_*', 'mcp__*', 'mcp__db__drop', '*drop'),
    operation: fc.constantFrom('*', 'get', 'set'),
    decision: verdict,
  }),
  fc.record({
    tool_id: fc.constantFrom(...TOOLS.slice(0, 4)),
    command: fc.constantFrom('make', 'make *', 'git *', 'git push*', 'git commit *', '*'),
    decision: verdict,
  }),
);
const layer = optional({
  approval_mode: verdict,
  rules: fc.array(rule, { maxLength: 3 }),
  default_by_operation: optional({ get: verdict, set: verdict }),
  confirm: optional({ bash: fc.boolean(), write: fc.boolean(), git: fc.boolean(), memory: fc.boolean() }),
  network: fc.record({ allow: fc.subarray(['*', 'a.test', '*.test']) }),
});

const COMMANDS = ['make', 'make deploy', 'git commit -m x', 'git push origin topic'];

it('shows every effect that the gate allows in act', async () => {
  const { context } = await openGate();
  const cases = fc.record({
    layers: fc.array(layer, { minLength: 1, maxLength: 2 }),
    tools: fc.subarray(['git', 'web', 'memory', 'background']),
    commands: fc.subarray(['make', 'git *', 'git commit -m *'], { maxLength: 1 }),
  });
  const property = fc.asyncProperty(cases, async ({ layers, tools, commands }) => {
    const policy = await policyOf(...layers);
    const approved = { ...NO_PLAN, commands };
    const task = { ...TASK, tools, mcp_servers: { db: {} }, web_search: {} };
    const text = allowsOf({ ...approved, sandbox: 'none' }, policy, task).join('\n');
    const named = [...commands, ...Array.from(text.matchAll(/`(.+?)`/g), ([, pattern]) => pattern)];
    const names = (name) => named.some((pattern) => fnmatch(pattern, name));
    const shown = (command, all) =>
      (names(command) || all.test(text)) &&
      (!command.includes('push') || /may (commit and )?push/.test(text)) &&
      (!command.includes('commit') || text.includes('may commit'));
    const git = (command) => ({ kind: 'git', args: command.split(' ').slice(1) });
    const calls = [
      ...COMMANDS.flatMap((script) => [
        ['', 'shell_exec', { kind: 'run', script }, shown(script, /any shell command/)],
        ['background', 'start_background_task', { kind: 'run', script }, shown(script, /any (shell )?command/)],
      ]),
      ...COMMANDS.slice(2).map((command) => ['git', 'git_safe', git(command), shown(command, /any git command/)]),
      ['git', 'git_commit_safe', git(COMMANDS[2]), shown(COMMANDS[2], /any git command/)],
      ...['write_file', 'edit_file'].map((tool) => ['', tool, { kind: 'write', path: 'a' }, /any file/.test(text)]),
      ['', 'shell_exec', { kind: 'run', script: 'echo > a' }, /any file/.test(text)],
      ['web', 'web_fetch', { kind: 'reach', host: 'a.test' }, names('a.test') || /any web page/.test(text)],
      ['web', 'web_search', { kind: 'reach' }, /search the web/.test(text)],
      ['memory', 'memory_store', { kind: 'remember' }, /memory/.test(text)],
      ['', 'mcp__db__drop', { kind: 'mcp', readOnly: false }, names('mcp__db__drop')],
      ['', 'mcp__db__list', { kind: 'mcp', readOnly: true }, /read-only tools of `db`/.test(text)],
    ];
    const gate = { ...context, mode: 'act', policy, approved };
    const hidden = calls.filter(
      ([group, tool_id, effect, isShown]) =>
        (!group || tools.includes(group)) &&
        !isShown &&
        decide({ tool_id, effects: [effect] }, gate).decision === 'allow',
    );
    expect(hidden, text).toEqual([]);
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});
