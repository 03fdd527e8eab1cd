import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { countLines, findIn } from '../../src/changes/patch-text.ts';
import { changesIn, locatePatch, savePatch } from '../../src/changes/saved-patch.ts';
import { withinLimit } from '../../src/changes/size.ts';
import { openGit } from '../../src/git/git.ts';
import { openTrees } from '../../src/git/trees.ts';
import { read, repository, scratch, writeFiles } from '../support/scratch.ts';

const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n}\n`).join('');

async function worked(files, work) {
  const root = repository(files);
  const trees = openTrees(openGit(root, { PATH: process.env.PATH }), scratch(), () => false);
  const baseline = await trees.snapshot();
  work(root, (name) => path.join(root, name));
  return { root, trees, changes: { baseline, tree: (await trees.snapshot()).tree } };
}

test('saved work is found whichever of its changes has been undone, and beside a later edit', async () => {
  const files = { 'é "a"': lines(20), gone: 'gone\n', old: lines(30), run: 'run\n', link: 'link\n', bin: '\0a' };
  const { root, trees, changes } = await worked(files, (root, at) => {
    writeFiles(root, { 'é "a"': `first\n${lines(20)}`, added: 'added\n', bin: '\0b' });
    for (const name of ['gone', 'link']) fs.rmSync(at(name));
    fs.symlinkSync('run', at('link'));
    fs.renameSync(at('old'), at('new'));
    fs.chmodSync(at('run'), 0o755);
  });
  const work = await savePatch(trees, changes, '');
  const all = await changesIn(trees, changes);
  for (const undone of [[], ['é "a"'], ['gone', 'bin'], ['old', 'new'], ['added'], ['run'], ['link'], work.files]) {
    const tree = await trees.revert(
      changes.tree,
      all.filter((change) => undone.includes(change.path)),
    );
    const found = await locatePatch(trees, { ...changes.baseline, tree }, work);
    expect(found, undone.join()).toBeDefined();
    expect(await trees.changes(changes.baseline.tree, found.baseline.tree), undone.join()).toEqual([]);
    expect(found.tree, undone.join()).toBe(changes.tree);
  }

  fs.appendFileSync(path.join(root, 'é "a"'), 'mine\n');
  const found = await locatePatch(trees, await trees.snapshot(), work);
  await trees.move(found.tree, found.baseline.tree);
  expect(read(root, 'é "a"')).toBe(`${lines(20)}mine\n`);
  writeFiles(root, { added: 'by hand\n' });
  expect(await locatePatch(trees, await trees.snapshot(), work)).toBeUndefined();
});

test('only the largest files are left out of a patch that is too large, and a small edit to one is not', async () => {
  const edit = { large: `first\n${lines(2000)}`, small: 'small\n' };
  const edited = await worked({ large: lines(2000) }, (root) => writeFiles(root, edit));
  expect((await withinLimit(edited.trees, edited.changes, 1000)).oversized).toEqual([]);

  const { trees, changes } = await worked({}, (root) => writeFiles(root, edit));
  const within = await withinLimit(trees, changes, 1000);
  expect([within.oversized, (await savePatch(trees, within.changes, '')).files]).toEqual([['large'], ['small']]);
});

test("a patch's lines are counted without its headers", () => {
  const part = 'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n same\n--- old\n+diff --git new\n';
  expect(countLines(Buffer.from(part + part))).toBe(4);
});

test('text is found where it spans two pieces', () => {
  const bytes = Buffer.from(`${' '.repeat(2 ** 19 - 3)}needle`);
  expect(findIn(bytes, (text) => text.match(/needle/g) ?? [])).toEqual(['needle']);
});
