import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { WRITE_TOKEN } from '../support/github.ts';
import { copyAction } from '../support/github-action.ts';
import { acting, planning, startFlow, TASK } from '../support/github-flow.ts';
import { need } from '../support/programs.ts';
import { git, scratch } from '../support/scratch.ts';

/** Steps run on this machine, and `act` contacts nothing. */
const OFFLINE = [
  '-P',
  'ubuntu-latest=-self-hosted',
  '--action-offline-mode',
  '--no-cache-server',
  '--container-daemon-socket',
  '-',
];

test('the Action plans, acts and publishes under `act`', async (context) => {
  need(context, 'act');
  const { hub, remote, turns, said } = await startFlow({ server: true });
  const { GITHUB_TOKEN: _, ...addresses } = hub.env;
  const node = process.env.RUNNER_NODE24 ?? process.execPath;
  const steps = [
    { run: `git clone -q --depth=1 file://${remote} . && git remote set-url origin ${hub.url}/acme/shop.git` },
    { run: `cp -R ${copyAction()} action && echo /action >> .git/info/exclude` },
    { id: 'runner', uses: './action', with: { task: TASK } },
    { run: 'echo "status=${{ steps.runner.outputs.status }} id=${{ steps.runner.outputs.plan-id }} on $(node -v)"' },
  ];
  const workflow = { on: 'issue_comment', jobs: { runner: { 'runs-on': 'ubuntu-latest', steps } } };

  async function act(event) {
    const home = scratch({ 'workflow.yml': workflow, 'event.json': event.payload });
    const variables = Object.entries(addresses).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
    const args = [
      event.name,
      '-W',
      'workflow.yml',
      '-e',
      'event.json',
      '-s',
      `GITHUB_TOKEN=${WRITE_TOKEN}`,
      ...variables,
    ];
    const env = { PATH: `${path.dirname(node)}:${process.env.PATH}`, HOME: home, ACT_DISABLE_VERSION_CHECK: '1' };
    const { stdout } = await promisify(execFile)('act', [...args, ...OFFLINE], { cwd: home, env }).catch((error) => {
      throw new Error(error.stdout + error.stderr);
    });
    return /\| status=(?<status>\w+) id=(?<id>\w+) on v(?<node>\d+)/.exec(stdout).groups;
  }

  turns.push(...planning(), ...acting());
  const planned = await act(said('writer', '/runner plan'));
  expect(planned).toMatchObject({ status: 'planned', ...(process.env.RUNNER_NODE24 && { node: '24' }) });
  expect(await act(said('approver', `/runner approve ${planned.id}`))).toMatchObject({ status: 'succeeded' });
  expect(git(remote, 'show', `${hub.issues[1].head}:a.txt`)).toBe('new');
});
