import { expect, test } from 'vitest';
import { call, finish } from '../support/cli.ts';
import { acting, planning, rehearsing, startFlow } from '../support/github-flow.ts';
import { git, writeFiles } from '../support/scratch.ts';

const failedRun = (id) => ({
  name: 'workflow_run',
  payload: {
    repository: { id: 1 },
    workflow_run: { id, conclusion: 'failure', pull_requests: [{ number: 2, base: { repo: { id: 1 } } }] },
  },
});

test('a round of review takes two comments, and the model sees the diff and the open discussions', async () => {
  const { hub, remote, turns, model, job, reviewed, comment, push } = await startFlow({
    task: { rehearse: true },
    policy: { approvals: { short: true } },
  });
  push('feature', { 'c.txt': 'first commit\n', '.env': 'PASSWORD=hunter2\n' });
  push('feature', { 'b.txt': 'second commit\n' });
  push('main', { 'd.txt': 'not theirs\n' });
  hub.open('writer', { head: 'feature', base: 'main', body: 'Mine. Plan B.' });
  const open = hub.annotate(2, 'approver', 'Still old.', { path: 'a.txt', line: 1 });
  hub.annotate(2, 'approver', 'Not this time.', { path: 'c.txt' });
  hub.resolved.add(hub.annotate(2, 'approver', 'Settled long ago.', { path: 'a.txt' }).node_id);
  const asking = reviewed(2, hub.review(2, 'approver', 'Nearly.\n/runner plan', 'CHANGES_REQUESTED'));
  hub.wait(60);
  hub.annotate(2, 'stranger', 'Too late.', { path: 'a.txt' });

  turns.push(call('shell_exec', { command: 'git diff --name-only main...HEAD -- "*.txt"' }), ...rehearsing());
  expect(await job(asking)).toMatchObject({ status: 'planned' });
  const brief = model.requests[0].body.messages[1].content;
  const thread = /<untrusted source="thread">(.*?)<\/untrusted>/s.exec(brief)[1];
  expect(thread).toMatch(/who asks for changes:\nNearly.*on a.txt, line 1:\n@@.*Still old/s);
  expect(thread).toMatch(/base branch main.*- b.txt \(\+1 -1\).*\+second commit.*\+first commit/s);
  expect(brief).not.toMatch(/Settled|Too late|not theirs|hunter2/);
  expect(model.requests[1].answers.at(-1)).toMatch(/b.txt\nc.txt/);

  expect(await comment('approver', '/runner approve', 2)).toMatchObject({ status: 'succeeded', branch: 'feature' });
  const pushed = git(remote, 'rev-parse', '--short=12', 'feature');
  expect(hub.issues[1].inline.filter(({ in_reply_to_id }) => in_reply_to_id)).toMatchObject([
    { in_reply_to_id: open.id, body: expect.stringContaining(pushed) },
  ]);
});

test('a question on the diff is answered in its discussion', async () => {
  const { hub, turns, model, job, reviewed, push } = await startFlow();
  push('feature', { 'c.txt': '1\n' });
  hub.open('writer', { head: 'feature', base: 'main' });
  const asked = hub.annotate(2, 'writer', '/runner ask Why 1?', { path: 'c.txt' });
  turns.push(finish('It counts from **one**.'));
  expect(await job(reviewed(2, asked))).toMatchObject({ status: 'succeeded' });
  expect(model.requests[0].text).toContain('Open discussion on c.txt, line 1');
  expect(hub.issues[1].inline.at(-1)).toMatchObject({
    in_reply_to_id: asked.id,
    body: expect.stringMatching(/It counts from \*\*one/),
  });
});

test('the model reads the log of a failed CI run, and a failure that it cannot fix is still answered', async () => {
  const { hub, turns, model, job, push } = await startFlow({ task: { verify: ['true'] } });
  const head_sha = push('feature', { 'c.txt': '1\n' });
  hub.open('writer', { head: 'feature', base: 'main' });
  const log = `${'installing\n'.repeat(5000)}Error: no space left on device\n`;
  hub.runs.push({ id: 9, head_sha, jobs: [{ name: 'lint' }, { name: 'build', failedStep: 'Compile', log }] });
  turns.push(finish('The disk was full.'));
  expect(await job(failedRun(9))).toMatchObject({ status: 'no_changes' });
  expect(model.requests[0].text).toMatch(/job build, at the step Compile: \S+runs\/9.*no space left/);
  expect(model.requests[0].text.length).toBeLessThan(25_000);
  expect(hub.last(2).body).toMatch(/CI failed, and no fix is proposed.*The disk was full/s);
});

test("the default branch's policy binds a pull request into another branch", async () => {
  const { hub, comment, push } = await startFlow({ policy: { approvals: { permission: 'admin' } } });
  push('release', { '.github/runner/policy.yaml': { sandbox: 'off' } });
  push('feature', { 'c.txt': '1' });
  hub.open('writer', { head: 'feature', base: 'release' });
  expect(await comment('writer', '/runner plan', 2)).toMatchObject({
    summary: expect.stringMatching(/takes admin access/),
  });
});

test('a central policy applies on a pull request, from another repository or from beside this one', async () => {
  const { hub, turns, checkout, job, said, push } = await startFlow();
  push('feature', { 'c.txt': '1' });
  hub.open('writer', { head: 'feature', base: 'main' });
  const central = 'sandbox: "off"\napprovals: { permission: maintain }';
  const named = { policy: ['acme/central/policies/all.yaml@v1'] };
  const asking = () => said('writer', '/runner plan', 2);
  expect(await job(asking(), named)).toMatchObject({
    status: 'invalid',
    summary: expect.stringMatching(/all.yaml@v1 cannot be read/),
  });
  hub.files[named.policy[0]] = central;
  expect(await job(asking(), named)).toMatchObject({ summary: expect.stringMatching(/takes maintain access/) });

  function beside() {
    const cwd = checkout();
    writeFiles(cwd, { 'central/all.yaml': central });
    return { cwd, policy: ['central/all.yaml'] };
  }
  expect(await job(asking(), beside())).toMatchObject({ summary: expect.stringMatching(/takes maintain access/) });
  turns.push(...planning(), ...acting());
  const { plan_id } = await job(said('colleague', '/runner plan', 2), beside());
  expect(await job(said('colleague', `/runner approve ${plan_id}`, 2), beside())).toMatchObject({
    status: 'succeeded',
    changed: ['a.txt'],
  });
});
