/* The example workflows as they are written, with their tasks. */
import { expect, test, vi } from 'vitest';
import { exampleProject, workflowRunner } from '../support/act.ts';
import { submit } from '../support/cli.ts';
import { write } from '../support/example.ts';
import { startShop } from '../support/gitea.ts';
import { rehearsing, startFlow } from '../support/github-flow.ts';
import { startModelServer } from '../support/model-server.ts';
import { need } from '../support/programs.ts';
import { git, repository } from '../support/scratch.ts';

test('on Gitea, an issue and a round of review take two comments each, and a label takes none', async (context) => {
  need(context, 'act', 'gitea', 'bwrap');
  const turns = [];
  const model = await startModelServer(() => turns.shift());
  const origin = repository(exampleProject(model, 'resolve.yaml', 'policy.yaml', 'docs.yaml', 'standing.yaml'));
  const { shop, remote, env } = await startShop(origin);
  const run = workflowRunner({ source: remote, env });
  const pushed = (branch) => {
    git(origin, 'fetch', '-q', remote, branch);
    return git(origin, 'diff', '--name-only', 'main', 'FETCH_HEAD');
  };
  async function comment(number, body) {
    const posted = await shop('writer', `POST /issues/${number}/comments`, { body });
    const issue = await shop('writer', `GET /issues/${number}`);
    const payload = { action: 'created', issue, comment: posted, sender: posted.user };
    await run('issue-to-pull-request.yml', { name: 'issue_comment', payload });
  }

  await shop('stranger', 'POST /issues', { title: 'a.txt is old' });
  turns.push(...rehearsing());
  await comment(1, '/runner plan resolve');
  await comment(1, '/runner approve');
  expect(pushed('runner/resolve-1')).toBe('a.txt');
  expect((await shop('writer', 'GET /pulls/2')).body).toMatch(/^Closes #1.*Whole cost:\*\* \$.*runs\/1\).*runs\/2\)/s);

  const onDiff = { path: 'a.txt', new_position: 1, body: 'Say how new.' };
  await shop('writer', 'POST /pulls/2/reviews', { event: 'REQUEST_CHANGES', body: 'Nearly.', comments: [onDiff] });
  turns.push(...rehearsing('very new\n'));
  await comment(2, '/runner plan resolve');
  expect(model.requests.at(-1).text).toMatch(/Nearly.*on a.txt, line 1.*Say how new.*base branch main.*\+new/);
  await comment(2, '/runner approve');
  pushed('runner/resolve-1');
  expect(git(origin, 'show', 'FETCH_HEAD:a.txt')).toBe('very new');
  const reply = (await shop('writer', 'GET /pulls/2/reviews')).at(-1);
  expect(await shop('writer', `GET /pulls/2/reviews/${reply.id}/comments`)).toMatchObject([
    { path: 'a.txt', position: 1, body: expect.stringContaining('The runner changed `a.txt`') },
  ]);

  const issue = await shop('writer', 'POST /issues', { title: 'There is no manual' });
  turns.push(write('docs/index.md'), submit());
  const payload = { action: 'labeled', label: { name: 'docs' }, issue, sender: issue.user };
  await run('label-to-pull-request.yml', { name: 'issues', payload });
  expect(pushed('runner/docs-3')).toBe('docs/index.md');
  await vi.waitFor(async () => expect((await shop('writer', 'GET /pulls/4')).body).toContain('`small-docs`'));
}, 600_000);

test('on the fake GitHub, which has logs of jobs, a failed CI run gets a plan', async (context) => {
  need(context, 'act', 'bwrap');
  const { hub, remote, turns, model, push } = await startFlow({ server: true });
  push('main', exampleProject(model, 'fix-ci.yaml', 'policy.yaml'));
  const head_sha = push('feature', { 'c.txt': '1' });
  hub.open('writer', { head: 'feature', base: 'main' });
  hub.runs.push({ id: 9, head_sha, jobs: [{ name: 'test', failedStep: 'npm test', log: 'Error: a.txt is old' }] });
  const workflow_run = { id: 9, conclusion: 'failure', pull_requests: [{ number: 2, base: { repo: { id: 1 } } }] };

  turns.push(...rehearsing());
  const run = workflowRunner({ source: `file://${remote}`, env: hub.env });
  const log = await run('fix-failing-ci.yml', {
    name: 'workflow_run',
    payload: { workflow_run, repository: { id: 1 } },
  });
  expect(model.requests[0].text).toContain('Error: a.txt is old');
  expect(hub.last(2).body).toMatch(/Plan for `fix-ci`.*\+new/s);
  expect(log).toMatch(/set-output:: needs-model=false/);
  if (process.env.RUNNER_NODE24) expect(log).toMatch(/\| v24\./);
}, 300_000);
