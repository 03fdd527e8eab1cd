import fs from 'node:fs';
import { expect, it } from 'vitest';
import { explain } from '../../src/commands/explain.ts';
import { scratch } from '../support/scratch.ts';

const verdicts = (rows) => rows.map((row) => `${row.class} ${row.decision}`);

it('needs no repository and no task, and runs nothing', async () => {
  const cwd = scratch();
  const rows = await explain({
    commands: ['ls', 'cat /etc/hostname', 'touch x', 'echo > /etc/x'],
    mode: 'plan',
    cwd,
    env: {},
  });
  expect(verdicts(rows)).toEqual(['read allow', 'read deny', 'write deny', 'floor deny']);
  expect(fs.readdirSync(cwd)).toEqual([]);
});

it("gives the rule with its file and line, and uses the task's checks and the plan", async () => {
  const cwd = scratch({
    'task.yaml': 'prompt: Fix it\npolicy: policy.yaml\nverify: [npm test]\n',
    'policy.yaml': 'rules:\n  - { command: "ls", decision: allow }\n  - { command: "npm publish*", decision: deny }\n',
    'plan.json': { version: 1, commands: ['make'], paths: ['**'] },
  });
  const commands = ['npm publish', 'npm test', 'make', 'make install', 'echo > policy.yaml'];
  const rows = await explain({ commands, mode: 'act', task: 'task.yaml', planFile: 'plan.json', cwd, env: {} });
  expect(rows[0]).toMatchObject({ command: 'npm publish', rule: 'rules[1]', source: 'policy.yaml:3' });
  expect(rows.map((row) => row.decision)).toEqual(['deny', 'allow', 'allow', 'ask', 'deny']);
});

it('honours --yes and the confirmation variables', async () => {
  const options = { commands: ['make'], mode: 'act', cwd: scratch(), env: {} };
  expect(await explain({ ...options, yes: true })).toMatchObject([{ decision: 'allow', source: '--yes' }]);
  const env = { REQUIRE_BASH_CONFIRMATION: 'false' };
  expect(await explain({ ...options, env })).toMatchObject([{ decision: 'allow', rule: 'confirm.bash' }]);
});

it('takes a tool id in any letter case, and passes on what is idle in a policy', async () => {
  const cwd = scratch({
    'rules.yaml': {
      rules: [
        { tool_id: 'Shell_Exec', decision: 'deny' },
        { tool_id: 'MCP__Jira__getIssue', decision: 'deny' },
      ],
    },
    'cut.yaml': '# The central policy\n',
  });
  const warnings = [];
  const options = { commands: ['ls'], mode: 'act', policy: ['rules.yaml', 'cut.yaml', 'default'], cwd, env: {} };
  const rows = await explain({ ...options, onWarning: (message) => warnings.push(message) });
  expect(rows).toMatchObject([{ decision: 'deny', rule: 'rules[0]' }]);
  expect(warnings).toEqual([expect.stringMatching(/^cut.yaml.*sets nothing/)]);
});
