import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openGit } from '../../src/git/git.ts';
import { isNested, openTrees } from '../../src/git/trees.ts';
import { clone, git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { withSubmodule } from '../support/submodules.ts';

async function watch(root) {
  const trees = openTrees(openGit(root, { PATH: process.env.PATH }), scratch(), () => false);
  const start = await trees.snapshot();
  const tree = async () => (await trees.snapshot(start)).tree;
  return { trees, start, tree, changes: async () => trees.changes(start.tree, await tree()) };
}

test('a CRLF file that is older than its rule is not uncommitted, and an edit to it fits the commit', async () => {
  const root = repository({ 'a.txt': 'a\r\nb\r\n' });
  writeFiles(root, { '.gitattributes': '*.txt text eol=lf\n' });
  git(root, 'add', '.gitattributes');
  git(root, 'commit', '-qm', 'Rule');
  fs.utimesSync(path.join(root, 'a.txt'), 1, 1);
  expect(git(root, 'status', '--porcelain')).toBe('M a.txt');
  const { trees, start, tree } = await watch(root);
  expect(start.tree).toBe(start.commit);
  writeFiles(root, { 'a.txt': 'a\r\nc\r\n' });
  expect(await trees.apply(start.commit, await trees.patch(start.tree, await tree()), 'forward')).toBe(await tree());
});

test('core.safecrlf and a name in Latin-1 stop nothing, and such a file can be taken out again', async () => {
  const root = repository({ '.gitattributes': '* text=auto\n' });
  git(root, 'config', 'core.safecrlf', 'true');
  const latin = Buffer.concat([Buffer.from(`${root}/caf`), Buffer.of(0xe9)]);
  const { trees, tree, changes } = await watch(root);
  writeFiles(root, { crlf: 'a\r\n' });
  fs.writeFileSync(latin, 'a');
  expect(await changes()).toHaveLength(2);
  await trees.move(await tree(), await trees.revert(await tree(), await changes()));
  expect(fs.readdirSync(root).sort()).toEqual(['.git', '.gitattributes']);
});

test('moving between trees keeps permissions, and turns files, folders and links into each other', async () => {
  const root = repository({ private: 'old', run: 'old', 'a/b/c': 'c', d: 'd' });
  const at = (name) => path.join(root, name);
  for (const name of ['private', 'run']) fs.chmodSync(at(name), 0o600);
  const { trees, start, tree } = await watch(root);
  for (const name of ['a', 'd']) fs.rmSync(at(name), { recursive: true });
  writeFiles(root, { private: 'new', 'd/e': 'e' });
  fs.symlinkSync('d', at('a'));
  fs.chmodSync(at('run'), 0o700);
  const edited = await tree();
  const modes = () => ['private', 'run'].map((name) => fs.statSync(at(name)).mode & 0o777);

  await trees.move(edited, start.tree);
  expect([read(root, 'private'), git(root, 'status', '--porcelain'), modes()]).toEqual(['old', '', [0o600, 0o600]]);
  await trees.move(start.tree, edited);
  expect([await tree(), modes()]).toEqual([edited, [0o600, 0o700]]);
});

test('a write into a submodule is noticed, be it absent, clean or dirty already', async () => {
  const { root, remote } = withSubmodule({ '.gitignore': '*.pyc\n' });
  const absent = clone(remote);
  for (const [where, name] of [
    [absent, 'lib/new'],
    [root, 'lib/new'],
    [root, 'lib/version'],
    [root, 'lib/version'],
  ]) {
    const { changes } = await watch(where);
    writeFiles(root, { 'lib/cache.pyc': 'ignored by the parent' });
    expect(await changes()).toEqual([]);
    fs.appendFileSync(path.join(where, name), 'more');
    expect((await changes()).map((change) => [change.path, isNested(change)])).toEqual([['lib', true]]);
  }
});

test('the files outside a sparse cone are not deleted, and a new one there is a change', async () => {
  const root = repository({ 'in/a': 'a', 'out/b': 'b' });
  git(root, 'sparse-checkout', 'set', 'in');
  const { trees, start, tree, changes } = await watch(root);
  writeFiles(root, { 'in/a': 'new', 'out/c': 'c' });
  expect((await changes()).map((change) => change.path)).toEqual(['in/a', 'out/c']);
  await trees.move(await tree(), start.tree);
  expect(await changes()).toEqual([]);
});
