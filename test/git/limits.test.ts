import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { outcomeOf } from '../../src/core/result.ts';
import { openGit, requireGit } from '../../src/git/git.ts';
import { fetchRef, pushCommit, remoteBranches } from '../../src/git/transfer.ts';
import { addRemote, commit, git, read, repository, scratch } from '../support/scratch.ts';

const env = { PATH: process.env.PATH };

function script(file, body) {
  fs.writeFileSync(file, `#!/bin/bash\n${body}\n`, { mode: 0o755 });
  return file;
}

/** A program that hangs, with a child that ignores signals. */
function hanging() {
  const folder = scratch();
  const program = script(`${folder}/hang`, `trap '' INT TERM; sleep 600 & echo $! > ${folder}/pid; wait`);
  const isAlive = (pid) => fs.existsSync(`/proc/${pid}`) && !/\) Z /.test(read('/proc', `${pid}/stat`));
  const started = () => vi.waitFor(() => read(folder, 'pid').match(/\d+/)[0], { timeout: 20_000 });
  return { program, started, ended: (pid) => vi.waitFor(() => expect(isAlive(pid)).toBe(false)) };
}

test("a signal ends a blocked git and its children, and is not taken for git's answer", async () => {
  const { program, started, ended } = hanging();
  const root = repository({ '.gitattributes': 'a filter=slow', a: 'a' });
  git(root, 'config', 'filter.slow.clean', program);
  const controller = new AbortController();
  const running = openGit(root, env, controller.signal).try(['hash-object', 'a']);
  const pid = await started();
  controller.abort(new Error('Cancelled'));
  await expect(running).rejects.toThrow('Cancelled');
  await ended(pid);
});

test('a silent remote is given up at the limit', async () => {
  const root = repository();
  addRemote(root);
  git(root, 'config', 'remote.origin.uploadpack', hanging().program);
  const outcome = await remoteBranches(openGit(root, env, { timeoutMs: () => 300 })).catch(outcomeOf);
  expect(outcome).toMatchObject({ reason: 'limit', summary: expect.stringMatching(/Check that the remote answers/) });
});

test.each([
  ['502 twice', 'RPC failed; HTTP 502', 2, 3],
  ['an unknown refusal once', 'no', 1, 2],
  ['an unknown refusal always', 'no', 9, 2],
  ['a rule', 'protected branch', 9, 1],
])('a push that meets %s', async (_, said, refusals, tries) => {
  const root = repository();
  const remote = addRemote(root);
  script(
    `${remote}/hooks/pre-receive`,
    `echo >> tries; (( $(wc -l < tries) > ${refusals} )) || { echo ${JSON.stringify(said)}; exit 1; }`,
  );
  const pushed = await pushCommit(openGit(root, env), commit(root), 'refs/heads/a').then(
    () => true,
    () => false,
  );
  expect([pushed, read(remote, 'tries').length]).toEqual([tries > refusals, tries]);
});

test("reading the state or the branches does not list the remote's other refs, and leaves no ref behind", async () => {
  const root = repository();
  const remote = addRemote(root);
  for (const ref of ['refs/pull/1/head', 'refs/tags/v1', 'refs/runner/a']) git(remote, 'update-ref', ref, 'main');
  const trace = path.join(scratch(), 'packets');
  const traced = openGit(root, { ...env, GIT_TRACE_PACKET: trace });
  const [refs, head] = [git(root, 'for-each-ref'), git(root, 'rev-parse', 'HEAD')];
  expect([await fetchRef(traced, 'refs/runner/a'), await fetchRef(traced, 'refs/runner/b')]).toEqual([head, undefined]);
  expect([...(await remoteBranches(traced))]).toEqual([['main', head]]);
  expect(fs.readFileSync(trace, 'utf8')).not.toMatch(/refs\/pull\/1|refs\/tags\/v1/);
  expect(git(root, 'for-each-ref')).toBe(refs);
});

test('a git that is too old, or none, is named', async () => {
  const folder = scratch();
  const check = () => requireGit(openGit(folder, { PATH: folder }));
  await expect(check()).rejects.toThrow('needs git 2.32 or later, and there is none on PATH');
  script(`${folder}/git`, 'echo git version 2.31.8');
  await expect(check()).rejects.toThrow('this is git 2.31');
  script(`${folder}/git`, 'echo git version 3.0.0');
  await check();
});

test('a full disk is said to be one, and is no answer of git', async () => {
  const root = repository({ a: 'a' });
  const printing = () => openGit(root, env).try(['archive', '--output=/dev/full', 'HEAD']);
  for (const writing of [printing, () => fs.promises.writeFile('/dev/full', 'a')]) {
    expect((await writing().catch(outcomeOf)).summary).toMatch(/^The disk is full\. Free some space/);
  }
});
