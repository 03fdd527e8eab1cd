import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { checkOutHead } from '../../src/comment-flow/checkout.ts';
import { openGit } from '../../src/git/git.ts';
import { addWorktree, removeWorktree } from '../../src/git/worktree.ts';
import { addRemote, clone, commit, git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { withSubmodule } from '../support/submodules.ts';

const open = (root) => openGit(root, { PATH: process.env.PATH });
const visit = (root, head) => checkOutHead(open(root), { id: 7, head: { commit: head } });

test("a worktree has the checkout's submodules at its own commit, and its filters", async () => {
  const { root, bump } = withSubmodule({ '.gitattributes': 'coded filter=keyed\n', coded: 'text\n' });
  // As git-crypt does, this finds its key in the git folder.
  git(root, 'config', 'filter.keyed.smudge', 'cat "$(git rev-parse --git-dir)/git-crypt/key" -');
  writeFiles(root, { '.git/git-crypt/key': 'decoded ' });
  const base = bump('main');
  git(root, 'fetch', '-q', '--no-recurse-submodules');
  const tree = scratch();
  await addWorktree(open(root), tree, base);
  expect([read(tree, 'lib/version'), read(tree, 'coded'), read(root, 'lib/version')]).toEqual([
    '2',
    'decoded text\n',
    '1',
  ]);

  await removeWorktree(open(root), tree);
  for (const where of [root, `${root}/lib`]) expect(git(where, 'worktree', 'list')).not.toContain(tree);
  expect(read(root, '.git/git-crypt/key')).toBe('decoded ');
});

test('a pull request that moves a submodule is checked out with it, and both are put back', async () => {
  const { root, bump } = withSubmodule();
  const { restore } = await visit(root, bump('feature'));
  expect([read(root, 'lib/version'), git(root, 'status', '--porcelain')]).toEqual(['2', '']);
  writeFiles(root, { new: 'a', 'lib/new': 'a' });
  await restore();
  expect([read(root, 'lib/version'), git(root, 'status', '--porcelain', '-b')]).toEqual(['1', '## main...origin/main']);
});

test('a file that is dirty in every clone and an earlier chmod do not block a pull request, but an edit does', async () => {
  const origin = repository({ 'a.bat': 'a\r\n', gradlew: 'old', b: 'b' });
  writeFiles(origin, { '.gitattributes': '*.bat text eol=lf\n' });
  git(origin, 'add', '.gitattributes');
  git(origin, 'commit', '-qm', 'Rule');
  const root = clone(addRemote(origin));
  const head = commit(origin, { 'a.bat': 'b\n', gradlew: 'new', added: 'theirs' });
  git(origin, 'push', '-q', 'origin', 'HEAD:feature');
  const gradlew = () => [read(root, 'gradlew'), fs.statSync(path.join(root, 'gradlew')).mode & 0o777];
  fs.chmodSync(path.join(root, 'gradlew'), 0o755);
  fs.utimesSync(path.join(root, 'a.bat'), 1, 1);

  const { restore } = await visit(root, head);
  expect([read(root, 'a.bat'), gradlew()]).toEqual(['b\n', ['new', 0o755]]);
  await restore();
  expect([read(root, 'a.bat'), gradlew()]).toEqual(['a\r\n', ['old', 0o755]]);

  writeFiles(root, { b: 'edited', added: 'mine' });
  await expect(visit(root, head)).rejects.toThrow(/uncommitted changes: b.*added/);
});
