import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { platformOf } from '../../src/forge/open.ts';
import { startShop } from '../support/gitea.ts';
import { startGitHub } from '../support/github.ts';
import { createHub } from '../support/hub.ts';
import { memoryForge } from '../support/memory-forge.ts';
import { need } from '../support/programs.ts';
import { commit, git, repository } from '../support/scratch.ts';
import { holdToContract } from './contract.ts';

const THREADS = { issue: { kind: 'issue', id: 1 }, pull: { kind: 'pull', id: 2 } };

function branches() {
  const root = repository({ 'a.txt': 'old\n' });
  git(root, 'checkout', '-q', '-b', 'feature');
  commit(root, { 'a.txt': 'new\n' });
  git(root, 'branch', 'spare');
  return root;
}

function onHub(hub) {
  hub.open('stranger');
  hub.open('writer', { head: 'feature', base: 'main' });
  return {
    ...THREADS,
    say: ({ id }, body) => hub.say(id, 'writer', body),
    edit: (_, { handle }, body) =>
      hub.edit(
        hub.find((one) => one.node_id === handle),
        body,
      ),
    annotate: (body) => hub.annotate(2, 'writer', body, { path: 'a.txt' }),
    requestChanges: (body) => hub.review(2, 'writer', body, 'CHANGES_REQUESTED'),
    resolve: ({ handle }) => hub.resolved.add(handle),
    isHidden: ({ handle }) => hub.hidden.has(handle),
    failCi(head_sha, log) {
      hub.runs.push({ id: 9, head_sha, jobs: [{ name: 'lint' }, { name: 'test', failedStep: 'npm test', log }] });
      return 9;
    },
  };
}

test('the in-memory forge', () => {
  const hub = createHub('http://forge.test', branches());
  return holdToContract({ ...onHub(hub), forge: memoryForge(hub) });
});

test('the fake GitHub', async () => {
  const hub = await startGitHub(branches());
  await holdToContract({ ...onHub(hub), forge: await platformOf(hub.env).open('', {}) });
});

test('a real Gitea', async (context) => {
  need(context, 'gitea');
  const { shop, env } = await startShop(branches());
  await shop('stranger', 'POST /issues', { title: 'Title' });
  await shop('approver', 'POST /pulls', { title: 'Feature', head: 'feature', base: 'main' });
  const review = (fields) => shop('writer', 'POST /pulls/2/reviews', fields);
  await holdToContract({
    ...THREADS,
    forge: await platformOf(env).open('', {}),
    say: ({ id }, body) => shop('writer', `POST /issues/${id}/comments`, { body }),
    // Gitea's timestamps, which are all that it has to show an edit, go by the second.
    edit: (_, { id }, body) => sleep(1100).then(() => shop('writer', `PATCH /issues/comments/${id}`, { body })),
    annotate: (body) => review({ event: 'COMMENT', comments: [{ path: 'a.txt', new_position: 1, body }] }),
    requestChanges: (body) => review({ event: 'REQUEST_CHANGES', body }),
  });
});
