import { expect, test } from 'vitest';
import { call, finish, runner, submit } from '../support/cli.ts';
import { acting, planning, TASK } from '../support/github-flow.ts';
import { webhookFor } from '../support/gitlab.ts';
import { startGitLabFlow } from '../support/gitlab-flow.ts';
import { clone, git, scratch } from '../support/scratch.ts';

const FEATURE = { source_branch: 'feature', target_branch: 'main' };

test('only a new note by a person with access approves, whatever the payload says', async () => {
  const { lab, issue, job, comment, plan, turns, remote } = await startGitLabFlow();
  const id = await plan(issue, { summary: '/close', findings: 'It says:\n/merge\n```\n/close\n```' });
  const approval = `/runner approve ${id}`;
  const ends = async (note, action?) => {
    const { status, reason } = await job(webhookFor({ ...note, body: approval }, action));
    return reason ?? status;
  };
  expect(await ends(lab.last(issue))).toBe('skipped');
  expect(await ends(lab.say(issue, 'writer', 'Not yet'))).toBe('skipped');
  expect(await ends(lab.say(issue, 'writer', approval, { system: true }))).toBe('skipped');
  expect(await ends(lab.say(issue, 'project_42_bot', approval))).toBe('skipped');
  expect(await ends(lab.say(issue, 'reporter', approval))).toBe('unauthorized');
  const edited = lab.edit(lab.say(issue, 'writer', 'Hello'), approval);
  expect([await ends(edited, 'update'), await ends(edited)]).toEqual(['skipped', 'tampered']);
  const early = new Date(Date.parse(lab.thread(issue).notes[1].created_at) - 1).toISOString();
  expect(await ends(lab.say(issue, 'approver', approval, { created_at: early }))).toBe('tampered');
  expect((await job({ object_kind: 'push' })).status).toBe('skipped');
  expect((await comment('writer', '/runner retry')).status).toBe('waiting');

  turns.push(...acting());
  const done = await comment('colleague', approval);
  expect(done).toMatchObject({ status: 'succeeded', pr_url: `${lab.projectUrl}/-/merge_requests/1` });
  expect(lab.threads.pull[0].description).toMatch(/^Closes #1\. Plan `\w+`, approved by `colleague`\./);
  expect(git(remote, 'show', 'runner/fix-1:a.txt')).toBe('new');
  expect(lab.last(issue).body).toContain(done.pr_url);
});

test('ask, reject, a short approval, continue, retry and help each get their answer', async () => {
  const { lab, issue, job, comment, plan, turns, model } = await startGitLabFlow({
    policy: { approvals: { short: true } },
  });
  const reply = () => lab.last(issue).body;
  turns.push(finish('It says old.\n/close'));
  const question = webhookFor(lab.say(issue, 'writer', '/runner ask What does a.txt say?'));
  expect((await job(question)).status).toBe('succeeded');
  expect(reply()).toContain('It says old.');
  // GitLab sends a webhook again after a timeout.
  await job(question);
  expect(model.requests).toHaveLength(1);

  await plan();
  const replaced = lab.last(issue);
  turns.push(...planning({ summary: 'Fix it gently' }));
  const { plan_id } = await comment('writer', '/runner reject Be gentle');
  expect(reply()).toContain('Fix it gently');
  expect(replaced.body).toContain(`#note_${lab.last(issue).id}`);
  await comment('writer', 'LGTM, `/runner approve`');
  expect(reply()).toContain(`/runner approve ${plan_id}`);
  await comment('writer', '/runner what');
  expect(reply()).toContain('These are the commands');

  const givingUp = call('finish', { summary: 'Lost', gave_up: true });
  turns.push(givingUp, givingUp, ...acting());
  expect(await comment('writer', `/runner approve ${plan_id.slice(0, 8)}`)).toMatchObject({ reason: 'incomplete' });
  expect(await comment('writer', '/runner continue')).toMatchObject({ reason: 'incomplete' });
  const { pr_url } = await comment('writer', '/runner retry');
  expect(reply()).toContain(pr_url);
});

test('a schedule follows each note that nothing heard, once, and in a checkout of its own', async () => {
  const { lab, issue, job, plan, turns, model } = await startGitLabFlow();
  const id = await plan();
  const other = lab.open('issue', 'stranger');
  lab.say(other, 'writer', '/runner plan', { created_at: new Date(Date.now() - 3.2 * 86_400_000).toISOString() });
  lab.react(lab.say(issue, 'writer', `/runner approve ${id}`), 'colleague', 'eyes');
  lab.say(other, 'stranger', '/runner plan');
  lab.say(other, 'writer', '/runner plan');
  turns.push(...acting(), call('read_file', { path: 'a.txt' }), ...planning());

  expect((await job()).status).toBe('planned');
  expect(lab.threads.pull).toHaveLength(1);
  expect(JSON.stringify(model.requests.at(-1).body.messages.at(-1))).toContain('old');
  expect(
    lab
      .thread(other)
      .notes.slice(3)
      .map(({ body }) => body),
  ).toEqual([expect.stringContaining('has no access'), expect.stringContaining('/runner approve')]);
  const said = lab.notes().length;
  expect(await job()).toMatchObject({ status: 'skipped', summary: 'No comment is waiting for an answer.' });
  expect(lab.notes()).toHaveLength(said);
});

test("on a merge request it reads the discussions, the diff and the logs, keeps the default branch's task, and pushes", async () => {
  const { lab, comment, plan, push, turns, model, remote, definition } = await startGitLabFlow();
  push('target', { [TASK]: { ...definition, prompt: 'From the target branch' } });
  const sha = push('feature', { 'b.txt': 'proposed\n' });
  const pull = lab.open('pull', 'writer', { ...FEATURE, target_branch: 'target' });
  const review = lab.say(pull, 'colleague', 'Rename this', { position: { new_path: 'a.txt', new_line: 1 } });
  lab.pipeline(sha, { test: 'Expected new' });

  const id = await plan(pull);
  const prompt = JSON.stringify(model.requests[0].body);
  for (const part of ['Rename this', '+proposed', 'Expected new']) expect(prompt).toContain(part);
  expect(prompt).not.toContain('From the target branch');
  turns.push(...acting());
  expect(await comment('colleague', `/runner approve ${id}`, pull)).toMatchObject({
    status: 'succeeded',
    branch: 'feature',
  });
  expect([git(remote, 'rev-parse', 'feature^'), git(remote, 'show', 'feature:a.txt')]).toEqual([sha, 'new']);
  const discussion = lab.thread(pull).notes.filter((note) => note.discussion === review.discussion);
  expect(discussion.at(-1).body).toContain(git(remote, 'rev-parse', '--short=7', 'feature'));
});

test('the command line takes --thread mr/N, and check names the token', async () => {
  const { lab, push, turns, remote } = await startGitLabFlow();
  push('feature', { 'b.txt': 'proposed\n' });
  const pull = lab.open('pull', 'writer', FEATURE);
  const cwd = clone(remote);
  turns.push(submit({ paths: ['a.txt'] }));
  const { result } = await runner(cwd, ['plan', TASK, '--thread', 'mr/1', '--json'], lab.env);
  expect(lab.last(pull).body).toContain(result.plan_id);
  const { stdout } = await runner(cwd, ['check', TASK], { ...lab.env, GITLAB_TOKEN: '' });
  expect(stdout).toMatch(/GITLAB_TOKEN.*`api`.*Developer/);
});

test('the queue lists a group with its subgroups, and approves as the owner of the token', async () => {
  const { lab, issue, plan } = await startGitLabFlow();
  const plan_id = await plan();
  lab.self = 'colleague';
  const queue = async (...args) => (await runner(scratch(), ['queue', 'acme', ...args, '--json'], lab.env)).result;
  const { groups } = await queue();
  expect(groups).toMatchObject([{ plans: [{ repository: 'acme/web/shop', plan_id }] }]);
  expect(await queue('--approve', groups[0].id)).toMatchObject({ status: 'succeeded', by: 'colleague' });
  expect(lab.last(issue).body).toBe(`/runner approve ${plan_id}`);
});
