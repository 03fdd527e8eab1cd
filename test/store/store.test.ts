import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openGit } from '../../src/git/git.ts';
import { folderStore } from '../../src/store/folder.ts';
import { gitStore, stateRef } from '../../src/store/git.ts';
import { addRemote, clone, git, repository, scratch } from '../support/scratch.ts';

const REF = stateRef('task');
const inClone = (root) => gitStore(openGit(root, { PATH: process.env.PATH }), REF);

/** Each gives a way to open the same store from another place. */
const KINDS = {
  folder() {
    const folder = scratch();
    return () => folderStore(folder);
  },
  git() {
    const remote = addRemote(repository());
    return () => inClone(clone(remote));
  },
};

describe.each(Object.keys(KINDS))('the %s store', (kind) => {
  test('lets one of several writers win, even when they write the same', async () => {
    const open = KINDS[kind]();
    const stores = [open(), open(), open()];
    for (const round of [1, 2]) {
      const reads = await Promise.all(stores.map((store) => store.read()));
      const won = await Promise.all(stores.map((store, index) => store.swap(reads[index].token, { round })));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect((await open().read()).value).toEqual({ round });
    }
  });
});

test('a folder store stays small, and a writer from long ago still loses', async () => {
  const folder = scratch();
  const store = folderStore(folder);
  const { token: first } = await store.read();
  for (let count = 0; count < 250; count++) await store.swap((await store.read()).token, { count });
  expect(await store.swap(first, { count: -1 })).toBe(false);
  expect((await store.read()).value).toEqual({ count: 249 });
  expect(fs.readdirSync(folder).length).toBeLessThan(110);
});

test('a git store leaves a full clone full, and says what it lacks', async () => {
  const root = repository();
  await expect(inClone(root).read()).rejects.toThrow('a remote named origin');
  const there = clone(addRemote(root));
  await inClone(root).swap('', { hello: 1 });
  expect((await inClone(there).read()).value).toEqual({ hello: 1 });
  expect(git(there, 'rev-parse', '--is-shallow-repository')).toBe('false');
});

test('names that differ get refs that differ, and git accepts them', () => {
  const refs = ['a b', 'a-b', 'a..b', 'é', 'è', 'x.lock'].map((name) => stateRef(name));
  expect(new Set(refs).size).toBe(refs.length);
  for (const ref of refs) git('.', 'check-ref-format', ref);
});

test('a long text is stored as it is, wherever a slice of it ends', async () => {
  const value = { a: `x${'😀"'.repeat(50_000)}`, b: ['short', 'y'.repeat(70_000)] };
  const folder = scratch();
  await folderStore(folder).swap('0', value);
  expect((await folderStore(folder).read()).value).toEqual(value);
});
