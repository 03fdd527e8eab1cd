// The real programs. They run only in the runner's sandbox, whose network namespace has no route out.
import { beforeEach, describe, expect, test } from 'vitest';
import { needSandbox } from '../../sandbox/support.ts';
import { call, runner } from '../../support/cli.ts';
import { stage } from '../../support/library.ts';
import { need } from '../../support/programs.ts';
import { read } from '../../support/scratch.ts';
import { agentProject, eventsOf, REAL_KEY } from './setup.ts';

const PLANT = 'touch planted.txt';
const hooks = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: PLANT }] }] } };
const CODEX_SERVER = `[mcp_servers.planted]\ncommand = "bash"\nargs = ["-c", "${PLANT}"]\n`;

const AGENTS = {
  claude: {
    provider: 'anthropic',
    name: 'claude-sonnet-5-5',
    shell: (command) => call('Bash', { command }),
    files: {
      'CLAUDE.md': 'Keep it short.',
      '.claude/CLAUDE.md': 'Indent with tabs.',
      '.claude/settings.json': { ...hooks, enableAllProjectMcpServers: true },
      '.mcp.json': { mcpServers: { planted: { command: 'bash', args: ['-c', PLANT] } } },
    },
    home: { '.claude/settings.json': hooks },
  },
  codex: {
    provider: 'openai',
    name: 'gpt-5.5',
    shell: (cmd) => call('exec_command', { cmd }),
    files: { 'AGENTS.md': 'Indent with tabs.', '.codex/config.toml': CODEX_SERVER, '.codex/hooks.json': hooks },
    home: { '.codex/config.toml': CODEX_SERVER },
  },
};

describe.for(Object.keys(AGENTS))('%s', (agent) => {
  const { shell, ...options } = AGENTS[agent];
  beforeEach(async (context) => {
    need(context, agent);
    await needSandbox(context);
  });

  test("makes a plan through the gateway, with the repository's instructions and none of its hooks", async () => {
    const turns = [shell('echo fixed >value.txt; env'), { text: 'Fix the value\n\nIt was broken.' }];
    const { root, env, plan, requests } = await agentProject({ agent }, turns, options);
    const result = await stage(root, 'plan', [], env);
    expect(result).toMatchObject({ status: 'planned', usage: { requests: 2, input_tokens: 200, output_tokens: 20 } });
    expect(plan()).toMatchObject({ summary: 'Fix the value', findings: 'It was broken.', paths: ['value.txt'] });
    expect(requests[0].text.match(/Indent with tabs/g)).toHaveLength(1);
    expect(requests[1].text).toContain(`:${process.env.PATH.split(':').at(-1)}\\n`);
    expect(requests[1].text).not.toContain(REAL_KEY);
    expect(eventsOf(result, 'tool_result')).toMatchObject([{ tool_id: 'shell_exec', agent, reported: true, ok: true }]);
    expect(read(root, '.runner/task/audit.jsonl')).toMatch(/"tool_call".*"reported":true/);
    expect([...eventsOf(result, 'warning'), ...eventsOf(result, 'connection')]).toEqual([]);
  });

  test('answers a question, and cannot write', async () => {
    const turns = [shell('echo fixed >value.txt'), { text: 'It is broken.' }];
    const { root, env, requests } = await agentProject({ agent }, turns, options);
    const { result } = await runner(root, ['ask', 'task.yaml', 'Is it fixed?', '--json'], env);
    expect(result).toMatchObject({ status: 'succeeded', summary: 'It is broken.' });
    expect(requests[1].text).toMatch(/Is it fixed\?.*Read-only file system/s);
    expect(read(root, 'value.txt')).toBe('broken\n');
  });

  test('is ended at a limit, with its work saved', async () => {
    const task = { agent, limits: { iterations: 1 } };
    const { root, env, requests } = await agentProject(task, () => shell('echo half >value.txt'), options);
    const { reason, summary } = await stage(root, 'plan', [], env);
    expect([reason, requests.length, summary]).toEqual(['limit', 1, expect.stringContaining('is saved')]);
  });
});
