import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { triggerOf } from '../../../src/forge/github/trigger.ts';

const WEBHOOKS = createRequire(import.meta.url)('@octokit/webhooks-examples');
const examples = (name) => WEBHOOKS.find((webhook) => webhook.name === name).examples;
const example = (name, action) => examples(name).find((payload) => payload.action === action);

test.each([
  'issue_comment',
  'issues',
  'pull_request',
  'workflow_dispatch',
  'repository_dispatch',
  'workflow_run',
  'push',
])("every one of GitHub's own examples of %s is understood", (name) => {
  for (const payload of examples(name)) expect(triggerOf({ name, payload }).status).not.toBe('invalid');
});

test('a new comment by a person is a command, and no other is', () => {
  const created = example('issue_comment', 'created');
  const comment = { ...created.comment, body: '/runner retry' };
  const of = (changes) => triggerOf({ name: 'issue_comment', payload: { ...created, comment, ...changes } });
  expect(of({})).toMatchObject({
    thread: { kind: 'issue', id: created.issue.number },
    comment: { id: comment.id, command: { verb: 'retry' } },
  });
  expect(of({ comment: created.comment }).status).toBe('skipped');
  expect(of({ action: 'edited' }).status).toBe('skipped');
  expect(of({ comment: { ...comment, user: { ...comment.user, type: 'Bot' } } }).status).toBe('skipped');
});

test('a pull request starts a step when it opens or moves', () => {
  const of = (action) => triggerOf({ name: 'pull_request', payload: example('pull_request', action) });
  expect(of('synchronize')).toMatchObject({
    thread: { kind: 'pull', id: 2 },
    step: 'due',
    sender: { login: 'Codertocat' },
  });
  expect(of('closed').status).toBe('skipped');
});

test("a workflow run is about its pull request in this repository, or else the task's own issue", () => {
  const pull = (number, id) => ({ number, base: { repo: { id } } });
  const of = (...pull_requests) =>
    triggerOf({ name: 'workflow_run', payload: { repository: { id: 1 }, workflow_run: { pull_requests } } });
  expect(of(pull(5, 2), pull(6, 1)).thread).toEqual({ kind: 'pull', id: 6 });
  expect(of(pull(5, 2)).thread).toBe('own');
});

test('a dispatch carries a request, a mode and a thread', () => {
  const of = (client_payload) => triggerOf({ name: 'repository_dispatch', payload: { client_payload } });
  expect(of({ request: 'Tidy up', thread: '7' })).toMatchObject({
    thread: { id: 7 },
    step: 'plan',
    request: 'Tidy up',
  });
  expect(of({ mode: 'act', request: '', thread: '' })).toMatchObject({ thread: 'own', step: 'act' });
  expect(of(null)).toMatchObject({ thread: 'own', step: 'due' });
  expect(of({ mode: 'yolo' })).toMatchObject({ status: 'invalid', summary: expect.stringContaining('mode') });
});
