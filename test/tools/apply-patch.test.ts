import fs from 'node:fs';
import path from 'node:path';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyHunks } from '../../src/tools/text/apply-hunks.ts';
import { parseDiff } from '../../src/tools/text/unified-diff.ts';
import { git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { toolbox } from './toolbox.ts';

async function apply(root, patch, options = {}) {
  const { call } = await toolbox(root, { task: { edit_tool: 'patch' }, ...options });
  for (const name of options.read ?? fs.readdirSync(root)) await call('read_file', { path: name });
  return call('apply_patch', { patch });
}

const change = (name, hunk) => `--- a/${name}\n+++ b/${name}\n${hunk}\n`;

test('applies what git diff prints: edits, new and deleted files, renames, modes and odd names', async () => {
  const long = 'one\ntwo\nthree\nfour\nfive\n';
  const files = { 'é "q"': 'a\n', 'with space': '-- a\nb', gone: 'bye\n', old: long, run: 'x\n', empty: '' };
  const [theirs, ours] = [repository(files), repository(files)];
  for (const name of ['gone', 'old', 'empty']) fs.rmSync(path.join(theirs, name));
  writeFiles(theirs, { 'é "q"': 'b', 'with space': '++ b\nb\n', 'b/new': `${long}six\n`, 'a/made': 'hi\n' });
  fs.chmodSync(path.join(theirs, 'run'), 0o755);
  git(theirs, 'add', '-A');
  expect((await apply(ours, git(theirs, 'diff', '--cached', '-M'))).text).toMatch(/^Patched/);
  git(ours, 'add', '-A');
  expect(git(ours, 'write-tree')).toBe(git(theirs, 'write-tree'));
});

test.each([
  ['wrong numbers', 'a\nb\nc\n', '@@ -9,7 +9,1 @@\n a\n-b\n+B', 'a\nB\nc\n'],
  ['no numbers, and a bare blank line', 'a\n\nb\n', '@@\n a\n\n-b\n+B', 'a\n\nB\n'],
  ['CRLF and no final newline', 'a\r\nb', '@@\n a\n-b\n+B\n+C', 'a\r\nB\r\nC'],
  ['a number that picks a twin', 'x\ny\nx\n', '@@ -3 +3 @@\n-x\n+z', 'x\ny\nz\n'],
  ['whole lines only', 'ab\nb\n', '@@\n-b\n+c', 'ab\nc\n'],
])('copes with %s', async (_, content, hunk, expected) => {
  const root = scratch({ a: content });
  await apply(root, change('a', hunk));
  expect(read(root, 'a')).toBe(expected);
});

test.each([
  ['a hunk does not match', change('b', '@@\n-no\n+c'), /Hunk 1 of b does not match/],
  ['a hunk is ambiguous', change('b', '@@\n-x\n+c'), /2 places/],
  ['hunks overlap', change('b', '@@\n-x\n-x\n@@ -2\n-x'), /overlap/],
  ['a new file exists', '--- /dev/null\n+++ b/b\n@@\n+c', /already exists/],
  ['a file is missing', change('c', '@@\n+c'), /does not exist/],
  ['a file was not read', change('d/e', '@@\n-e'), /read it first/],
  ['a line has no marker', change('b', '@@\nx'), /must start with/],
  ['a link would be deleted', '--- a/link\n+++ /dev/null\n@@\n-x\n-x', /is a link/],
  ['a write fails', '--- /dev/null\n+++ b/n\n@@\n+n\n--- /dev/null\n+++ b/n/n\n@@\n+n', /ENOTDIR/],
])('changes nothing when %s', async (_, rest, message) => {
  const root = repository({ a: 'a\n', b: 'x\nx\n', 'd/e': 'e\n' });
  fs.symlinkSync('b', path.join(root, 'link'));
  expect((await apply(root, change('a', '@@\n-a\n+A') + rest)).text).toMatch(message);
  expect(git(root, 'status', '--short')).toBe('?? link');
});

test('the gate judges both ends of a rename', async () => {
  const patch = 'diff --git a/a b/b\nrename from a\nrename to b\n';
  for (const paths of [['a'], ['b']]) {
    expect(await apply(scratch({ a: 'a' }), patch, { approved: { paths } })).toMatchObject({ refused: true });
  }
});

test('the diff of any two texts turns one into the other', () => {
  const text = fc
    .tuple(
      fc.array(fc.constantFrom('a', 'b', '', ' a', '-- x', '@@', 'é'), { maxLength: 30, size: 'max' }),
      fc.constantFrom('', '\n'),
    )
    .map(([lines, end]) => lines.join('\n') + end);
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 3 }), (before, after, context) => {
      fc.pre(before !== after);
      const [{ hunks }] = parseDiff(createTwoFilesPatch('a', 'a', before, after, '', '', { context }));
      expect(applyHunks('a', before, hunks)).toBe(after);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
