/* What the comment flow expects of every `Forge`. Each adapter's test calls `holdToContract` with its own forge. */
import { expect } from 'vitest';
import { absent } from '../../src/forge/error.ts';
import type { Comment, Forge, ThreadId } from '../../src/forge/forge.ts';

/** A repository where `writer` may write and `stranger` may not, and what `writer` can do there. */
export interface ContractSubject {
  forge: Forge;
  /** Opened by `stranger`, with the title "Title" and no comments. */
  issue: ThreadId;
  /** From the branch `feature`, which changes line 1 of a.txt, into `main`. A branch `spare` has no pull request. */
  pull: ThreadId;
  say(thread: ThreadId, body: string): unknown;
  edit(thread: ThreadId, comment: Comment, body: string): unknown;
  /** A comment on line 1 of a.txt. */
  annotate(body: string): unknown;
  /** The rest are left out where the forge, or its API, has no such thing. */
  requestChanges?(body: string): unknown;
  resolve?(comment: Comment): unknown;
  isHidden?(comment: Comment): boolean;
  /** A CI run on the commit, whose job `lint` passes and whose job `test` fails with the log. Gives its id. */
  failCi?(commit: string, log: string): number | Promise<number>;
}

async function issues({ forge, issue }: ContractSubject) {
  expect(await forge.issue(issue)).toMatchObject({
    ...{ ...issue, title: 'Title', open: true, url: expect.stringMatching(/^http/) },
    author: { login: 'stranger', bot: false },
  });
  const opened = await forge.openIssue({ title: 'Ours', body: 'Text' });
  expect(await forge.issue(opened)).toMatchObject({ kind: 'issue', title: 'Ours', body: 'Text' });
  expect(await forge.issue({ kind: 'issue', id: 999 }).catch(absent)).toBeUndefined();
}

async function access({ forge }: ContractSubject) {
  expect(await forge.role('writer')).toBe('write');
  expect(['read', undefined]).toContain(await forge.role('stranger'));
}

async function conversation({ forge, issue, say, edit, isHidden }: ContractSubject) {
  const text = '<!-- gated-runner task=fix -->\nA plan\n\n```\n/runner approve 1\n```';
  const ours = await forge.post(issue, text);
  await say(issue, 'Theirs');
  const theirs = (await forge.comments(issue))[1];
  await forge.acknowledge(issue, theirs);
  const comments = await forge.comments(issue);
  expect(comments).toMatchObject([
    { id: ours.id, author: ours.author, body: forge.sanitize(text) },
    { body: 'Theirs', author: { login: 'writer', bot: false } },
  ]);
  expect(await Promise.all(comments.map(forge.edited))).toEqual([false, false]);

  await edit(issue, theirs, 'Changed');
  await forge.supersede(issue, ours, 'Superseded');
  const [superseded, changed] = await forge.comments(issue);
  expect([changed.body, await forge.edited(changed)]).toEqual(['Changed', true]);
  expect(isHidden?.(ours) || superseded.body === 'Superseded').toBe(true);
}

async function pullRequests({ forge, issue, pull }: ContractSubject) {
  expect((await forge.issue(pull)).pull).toMatchObject({
    ...{ id: pull.id, open: true, fork: false, base: 'main' },
    head: { branch: 'feature', commit: expect.stringMatching(/^[0-9a-f]{40}$/), isDefault: false },
  });
  expect(forge.key(pull)).not.toBe(forge.key(issue));
  expect(await forge.openPullFrom('spare')).toBeUndefined();
  const { id } = await forge.propose('spare', 'main', { title: 'First', body: 'One' });
  expect((await forge.propose('spare', 'main', { title: 'Second', body: 'Two', draft: true })).id).toBe(id);
  expect((await forge.openPullFrom('spare')).id).toBe(id);
  expect(await forge.issue({ kind: 'pull', id })).toMatchObject({ kind: 'pull', title: 'Second', body: 'Two' });
}

async function reviews({ forge, pull, say, annotate, requestChanges, resolve }: ContractSubject) {
  const saying = async (body: string) => (await forge.comments(pull)).find((one) => one.body === body);
  await say(pull, 'In general');
  await annotate('On this line');
  const first = await saying('On this line');
  expect(first.inline).toMatchObject({ path: 'a.txt', line: 1, resolved: false });
  expect(await forge.edited(first)).toBe(false);
  await forge.acknowledge(pull, first);
  await forge.replyTo(pull, first, 'Done');
  await forge.replyTo(pull, await saying('Done'), 'Really');
  expect((await saying('Really')).inline.discussion).toBe(first.inline.discussion);

  if (requestChanges) {
    await requestChanges('Not yet');
    const review = await saying('Not yet');
    expect([review.review, await forge.edited(review)]).toEqual(['changes_requested', false]);
    await forge.acknowledge(pull, review);
  }
  if (resolve) {
    await resolve(first);
    expect((await saying('Done')).inline.resolved).toBe(true);
  }
  const all = await forge.comments(pull);
  // Gitea's times go by the second, and in a tie a review comes first.
  expect(all[0].created).toBe((await saying('In general')).created);
  expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
}

async function failedJobs({ forge, pull, failCi }: ContractSubject) {
  const { commit } = (await forge.issue(pull)).pull.head;
  expect(await forge.failedJobs({ commit }, 3)).toEqual([]);
  if (!failCi) return;
  const run = await failCi(commit, 'It broke');
  const failed = [{ name: 'test', url: expect.stringMatching(/^http/), log: 'It broke' }];
  expect(await forge.failedJobs({ run }, 3)).toMatchObject(failed);
  expect(await forge.failedJobs({ commit }, 3)).toMatchObject(failed);
}

export async function holdToContract(subject: ContractSubject) {
  for (const part of [issues, access, conversation, pullRequests, reviews, failedJobs]) await part(subject);
}
