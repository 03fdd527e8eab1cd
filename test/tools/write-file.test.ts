import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { read, scratch, writeFiles } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

test('creates a file and its folders, whatever its name', async () => {
  const root = scratch();
  const name = `-a/b c/$(x) 'é' ${'n'.repeat(230)}`;
  const { call } = await toolbox(root);
  expect(await call('write_file', { path: name, content: 'a\nb\n' })).toMatchObject({ outcome: '2 lines' });
  expect(read(root, name)).toBe('a\nb\n');
  expect(fs.readdirSync(path.join(root, '-a/b c'))).toHaveLength(1);
});

test.each([
  ['write_file', { path: 'a', content: 'new' }],
  ['edit_file', { path: 'a', old_string: 'old', new_string: 'new' }],
])('%s needs a read that is still current', async (tool, input) => {
  const root = scratch({ a: 'old 1' });
  const { text } = await toolbox(root);
  expect(await text(tool, input)).toContain('read it first');
  await text('read_file', { path: './a' });
  writeFiles(root, { a: 'old 2' });
  expect(await text(tool, input)).toContain('changed on disk since you last read it');
  await text('read_file', { path: 'a' });
  await text(tool, input);
  await text('edit_file', { path: 'a', old_string: 'new', new_string: 'newer' });
  expect(read(root, 'a')).toMatch(/^newer/);
});

test('a replaced file keeps its mode, mark and line ends; its symlink stays, and its hard link is untouched', async () => {
  const root = scratch({ a: '\ufeffold\r\n' });
  const at = (name) => path.join(root, name);
  fs.chmodSync(at('a'), 0o551);
  fs.symlinkSync('a', at('soft'));
  fs.linkSync(at('a'), at('hard'));
  const { call } = await toolbox(root);
  await call('read_file', { path: 'soft' });
  await call('write_file', { path: 'soft', content: 'x\ny\n' });
  expect([read(root, 'a'), read(root, 'hard')]).toEqual(['\ufeffx\r\ny\r\n', '\ufeffold\r\n']);
  expect(fs.statSync(at('a')).mode & 0o777).toBe(0o551);
  expect(fs.readlinkSync(at('soft'))).toBe('a');
});

test('does not write the mask over a secret, unless the file held the mask', async () => {
  const root = scratch({ a: SECRET, b: '[REDACTED]' });
  const { call } = await toolbox(root);
  for (const name of ['a', 'b']) {
    await call('read_file', { path: name });
    await call('write_file', { path: name, content: '[REDACTED]!' });
  }
  expect([read(root, 'a'), read(root, 'b')]).toEqual([SECRET, '[REDACTED]!']);
});

test.each(['src', 'src/new'])('does not write through %s, a link made after the gate has decided', async (link) => {
  const [root, outside] = [scratch({ 'src/a': '' }), scratch()];
  const { call } = await toolbox(root);
  const result = await call('write_file', { path: 'src/new/file', content: 'x' }, () => {
    fs.rmSync(path.join(root, link), { recursive: true, force: true });
    fs.symlinkSync(outside, path.join(root, link));
  });
  expect(result.text).toMatch(/has become a link/);
  expect(fs.readdirSync(outside)).toEqual([]);
});
