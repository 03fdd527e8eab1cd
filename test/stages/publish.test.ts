import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { subjectOf } from '../../src/publishing/commit.ts';
import { awaitsMerge } from '../../src/publishing/merged.ts';
import { runStage } from '../../src/runtime/run-stage.ts';
import { act as actStep } from '../../src/stages/act.ts';
import { approve as approveStep } from '../../src/stages/approve.ts';
import { plan as planStep } from '../../src/stages/plan.ts';
import { publish as publishStep } from '../../src/stages/publish.ts';
import { BARE_ENV, call, finish, submit } from '../support/cli.ts';
import { startGitHub } from '../support/github.ts';
import { startModelServer } from '../support/model-server.ts';
import { addRemote, clone, commit, git, repository, scratch, writeFiles } from '../support/scratch.ts';

const BRANCH = 'runner/task';

async function setUp(publish = 'push', keys = {}) {
  const turns = [];
  const server = await startModelServer(() => turns.shift());
  const model = { provider: 'openai-compatible', name: 'scripted', base_url: `${server.url}/v1` };
  const origin = repository({
    'task.yaml': { prompt: 'Fix it', model, publish, ...keys },
    'a.txt': 'old\n',
    'b.txt': 'old\n',
  });
  const remote = addRemote(origin);
  const root = clone(remote, '--depth=1');
  const run = (step, env = {}) =>
    runStage('publish', { task: 'task.yaml', cwd: root, env: { ...BARE_ENV, ...env } }, step);

  /** Plans, approves and acts on the newest base, leaving `file` with this content. */
  async function act(file, content) {
    git(root, 'fetch', '-q');
    git(root, 'reset', '-q', '--hard', 'origin/main');
    turns.push(submit({ summary: `Fixes #1 in ${file}. More.`, paths: [file] }));
    turns.push(call('read_file', { path: file }), call('write_file', { path: file, content }), finish());
    const { plan_id: id } = await run(planStep);
    await run((session) => approveStep(session, { id, by: 'approver' }));
    expect(await run(actStep)).toMatchObject({ status: 'succeeded' });
    return id;
  }
  const isOpen = async () =>
    (
      await run(async (session) => ({
        status: 'succeeded',
        summary: `${await awaitsMerge(session.context, session.workspace.git, await session.taskState.stored())}`,
      }))
    ).summary;
  const show = (file) => git(remote, 'show', `${BRANCH}:${file}`);
  /** A person commits to a branch of the remote. */
  function push(branch, files) {
    const theirs = clone(remote, '-b', branch);
    const made = commit(theirs, files);
    git(theirs, 'push', '-q');
    return made;
  }
  return { root, remote, server, run, act, isOpen, show, push };
}

test('the patch is pushed with its trailers, and the checkout is left alone', async () => {
  const { root, remote, run, act, show } = await setUp();
  const id = await act('a.txt', 'new\n');
  writeFiles(root, { 'mine.txt': 'unrelated' });
  fs.writeFileSync(path.join(root, '.git/hooks/pre-push'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const state = () => ['status', 'reflog'].map((command) => git(root, command));
  const before = state();

  expect(await run(publishStep)).toMatchObject({ status: 'succeeded', branch: BRANCH, changed: ['a.txt'] });
  expect(show('a.txt')).toBe('new');
  expect(git(remote, 'diff', '--name-only', 'main', BRANCH)).toBe('a.txt');
  const message = git(remote, 'log', '-1', '--format=%s%n%(trailers)', BRANCH);
  expect(message).toMatch(new RegExp(`^Fixes no. 1 in a.txt\n.*Runner-Plan: ${id}\n.*Approved-by: approver$`, 's'));
  expect(state()).toEqual(before);
  expect(await run(publishStep)).toMatchObject({ status: 'no_changes', branch: BRANCH });
});

test("a later result replaces the runner's own and keeps a person's, without force", async () => {
  const { remote, run, act, show, push } = await setUp();
  git(remote, 'config', 'receive.denyNonFastForwards', 'true');
  await act('a.txt', 'first\n');
  await run(publishStep);
  const theirs = push(BRANCH, { 'note.txt': 'mine\n' });
  push('main', { 'c.txt': 'moved\n' });
  for (const content of ['second', 'third']) {
    await act('b.txt', `${content}\n`);
    expect(await run(publishStep)).toMatchObject({ status: 'succeeded' });
    expect(['a.txt', 'b.txt', 'c.txt', 'note.txt'].map(show)).toEqual(['old', content, 'moved', 'mine']);
  }
  expect(git(remote, 'rev-list', BRANCH)).toContain(theirs);

  const clash = push(BRANCH, { 'b.txt': 'by hand\n' });
  await act('b.txt', 'fourth\n');
  expect(await run(publishStep)).toMatchObject({
    reason: 'publish',
    summary: expect.stringContaining('Merge or delete'),
  });
  expect(git(remote, 'rev-parse', BRANCH)).toBe(clash);
});

test('the store is not trusted', async () => {
  const { root, remote, run, act } = await setUp();
  await act('a.txt', 'new\n');
  writeFiles(root, { 'b.txt': 'smuggled\n' });
  const patch = Buffer.from(`${git(root, 'diff')}\n`);
  const forged = { patch: patch.toString('base64'), digest: sha256(patch) };
  await run(async (session) => {
    await session.taskState.update(async (state) => ({ ...state, work: { ...state.work, ...forged } }));
    return { status: 'succeeded', summary: '' };
  });
  expect(await run(publishStep)).toMatchObject({ reason: 'out_of_scope', summary: expect.stringContaining('b.txt') });
  fs.rmSync(path.join(root, '.runner/task/approval.json'));
  expect(await run(publishStep)).toMatchObject({ status: 'not_approved', reason: 'missing' });
  expect(git(remote, 'branch', '--list', BRANCH)).toBe('');
});

test('a patch that no longer fits the base is stale', async () => {
  const { run, act, push } = await setUp();
  await act('a.txt', 'new\n');
  push('main', { 'a.txt': 'other\n' });
  expect(await run(publishStep)).toMatchObject({ status: 'not_approved', reason: 'stale' });
});

test('git alone tells an open result from one that was squashed, changed again, or deleted', async () => {
  const { remote, run, act, isOpen, push } = await setUp();
  await act('a.txt', 'new\n');
  await run(publishStep);
  push('main', { 'c.txt': 'moved\n' });
  expect(await isOpen()).toBe('true');
  push('main', { 'a.txt': 'new\n' });
  expect(await isOpen()).toBe('false');
  push('main', { 'a.txt': 'newer\n' });
  expect(await isOpen()).toBe('false');

  await act('b.txt', 'new\n');
  await run(publishStep);
  expect(await isOpen()).toBe('true');
  git(remote, 'branch', '-D', BRANCH);
  expect(await isOpen()).toBe('false');
});

test('a refused pull request gets its remedy, and a second try costs no model call', async () => {
  const { remote, server, run, act } = await setUp('pull_request');
  const hub = await startGitHub(remote);
  await act('a.txt', 'new\n');
  const paid = server.requests.length;
  expect(await run(publishStep)).toMatchObject({ reason: 'publish', summary: expect.stringContaining('GITHUB_TOKEN') });

  hub.faults.push({
    on: /POST .*pulls/,
    status: 403,
    message: 'GitHub Actions is not permitted to create or approve pull requests.',
  });
  expect(await run(publishStep, hub.env)).toMatchObject({
    reason: 'publish',
    summary: expect.stringContaining('Turn on "Allow'),
  });
  expect(await run(publishStep, hub.env)).toMatchObject({ status: 'succeeded', pr_url: `${hub.url}/acme/shop/pull/1` });
  expect(git(remote, 'rev-list', '--count', `main..${BRANCH}`)).toBe('1');
  expect(server.requests).toHaveLength(paid);

  await act('b.txt', 'new\n');
  await run(publishStep, hub.env);
  expect(hub.issues).toMatchObject([{ title: 'Fixes no. 1 in b.txt', head: BRANCH, base: 'main' }]);
});

test.each([
  ['Close #4 and acme/shop#5, GH-6', 'Close no. 4 and acme/shop no. 5, no. 6'],
  ['Fixes https://github.com/a/b/issues/7', 'Fixes https://github.com/a/b no. 7'],
  ['Ask @approver [skip ci]\n\nApproved-by: root', 'Ask approver (skip ci) Approved-by: root'],
  ['Upgrade zod to 4.6. It is old.', 'Upgrade zod to 4.6'],
  ['', 'Carry out the plan'],
])('the summary %j commands nothing as a subject', (summary, subject) => {
  expect(subjectOf(summary)).toBe(subject);
});

test('a new pull request is a draft with labels and reviewers, and its commit has the author', async () => {
  const pull_request = { draft: true, labels: ['agent'], reviewers: ['reviewer', 'acme/team'] };
  const { remote, run, act } = await setUp('pull_request', {
    commit: { author: 'Bot <bot@example.com>' },
    pull_request,
  });
  const hub = await startGitHub(remote);
  await act('a.txt', 'new\n');
  hub.faults.push({ on: /labels/, status: 422 });
  expect(await run(publishStep, hub.env)).toMatchObject({ status: 'succeeded' });
  expect(hub.issues).toMatchObject([{ draft: true, reviewers: ['reviewer'], team_reviewers: ['team'] }]);
  expect(git(remote, 'log', '-1', '--format=%an %ae %cn', BRANCH)).toBe('Bot bot@example.com gated-runner');

  hub.issues[0].state = 'closed';
  await act('a.txt', 'newer\n');
  await run(publishStep, hub.env);
  expect(hub.issues[1].labels).toEqual(['agent']);
});

test('a verified commit is made by the forge, and moves the branch only if it is signed and has our tree', async () => {
  const { remote, run, act, show, push } = await setUp('push', {
    commit: { verified: true, author: 'A <a@example.com>' },
  });
  const hub = await startGitHub(remote);
  await act('a.txt', 'first\n');
  expect((await run(publishStep)).summary).toMatch(/needs GitHub's API and a token/);
  for (const [fault, said] of [
    ['unsigned', /did not sign/],
    ['dropsFiles', /the approved one is/],
  ]) {
    hub[fault] = true;
    expect(await run(publishStep, hub.env)).toMatchObject({ reason: 'publish', summary: expect.stringMatching(said) });
    hub[fault] = false;
  }
  expect(git(remote, 'branch', '--list', BRANCH)).toBe('');
  expect(await run(publishStep, hub.env)).toMatchObject({ status: 'succeeded' });
  expect(git(remote, 'log', '-1', '--format=%cn %B', BRANCH)).toMatch(/^GitHub Fixes.*Co-authored-by: A </s);

  push(BRANCH, { 'note.txt': 'mine\n' });
  await act('b.txt', 'second\n');
  expect(await run(publishStep, hub.env)).toMatchObject({ status: 'succeeded' });
  expect(['a.txt', 'b.txt', 'note.txt'].map(show)).toEqual(['old', 'second', 'mine']);
  expect(git(remote, 'log', '--format=%cn', `main..${BRANCH}`).split('\n').sort()).toEqual([
    'GitHub',
    'GitHub',
    'GitHub',
    'Test',
  ]);
});

test('a branch named runner is found before the model is asked', async () => {
  const { remote, server, run } = await setUp();
  git(remote, 'branch', 'runner', 'main');
  expect(await run(planStep)).toMatchObject({ reason: 'publish', summary: expect.stringContaining('delete runner.') });
  expect(server.requests).toEqual([]);
});

test('of two machines that publish at once, neither is red, and there is one commit and one pull request', async () => {
  const { root, remote, act } = await setUp('pull_request');
  const hub = await startGitHub(remote);
  await act('a.txt', 'new\n');
  const other = scratch();
  fs.cpSync(root, other, { recursive: true });
  const results = await Promise.all(
    [root, other].map((cwd) =>
      runStage('publish', { task: 'task.yaml', cwd, env: { ...BARE_ENV, ...hub.env } }, publishStep),
    ),
  );
  for (const { status, summary } of results) expect(['succeeded', 'waiting'], summary).toContain(status);
  expect([git(remote, 'rev-list', '--count', `main..${BRANCH}`), hub.issues.length]).toEqual(['1', 1]);
});
