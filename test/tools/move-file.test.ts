import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git, read, repository } from '../support/scratch.ts';
import { toolbox } from './toolbox.ts';

const approved = { paths: ['src/**'] };
const status = (root) => git(root, 'status', '--porcelain', '-uall').split(/\n\s*/);

test("files move, with their mode, and are deleted, within the plan's paths", async () => {
  const root = repository({ 'src/a': 'a', 'src/b': 'b', 'src/c': 'c', other: 'x' });
  fs.chmodSync(path.join(root, 'src/a'), 0o700);
  const { call, text } = await toolbox(root, { approved });
  expect(await text('move_file', { from: 'src/a', to: 'src/new/a' })).toBe('Moved src/a to src/new/a.');
  expect(await text('delete_file', { path: 'src/b' })).toBe('Deleted src/b.');
  expect([read(root, 'src/new/a'), fs.statSync(path.join(root, 'src/new/a')).mode & 0o777]).toEqual(['a', 0o700]);

  for (const [from, to] of [
    ['other', 'src/x'],
    ['src/c', 'x'],
    ['src/.env', 'src/x'],
  ]) {
    expect(await call('move_file', { from, to })).toMatchObject({ refused: true });
  }
  expect(await call('delete_file', { path: 'other' })).toMatchObject({ refused: true });
  expect(await text('move_file', { from: 'src/c', to: 'src/new/a' })).toMatch(/already exists/);
  expect(await text('delete_file', { path: 'src/new' })).toMatch(/not a file/);
  expect(await text('delete_file', { path: 'src/b' })).toMatch(/does not exist/);
  fs.symlinkSync('c', path.join(root, 'src/link'));
  expect(await text('delete_file', { path: 'src/link' })).toMatch(/is a link/);
  expect(status(root)).toEqual(['D src/a', 'D src/b', '?? src/link', '?? src/new/a']);
});

test('a rule that denies write_file denies these too', async () => {
  const policy = { rules: [{ tool_id: 'write_file', decision: 'deny' }] };
  const { call } = await toolbox(repository({ 'src/a': 'a' }), { approved, policy });
  expect(await call('delete_file', { path: 'src/a' })).toMatchObject({ refused: true });
  expect(await call('move_file', { from: 'src/a', to: 'src/b' })).toMatchObject({ refused: true });
});

test('no file tool writes into a submodule, or over a file outside the sparse cone', async () => {
  const modules = '[submodule "a"]\n\tpath = lib\n[submodule "b"]\n\tpath = in/vendored\n';
  const root = repository({ 'in/a': 'a', 'in/vendored/a': 'a', 'out/b': 'b', '.gitmodules': modules });
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${git(root, 'rev-parse', 'HEAD')},lib`);
  git(root, 'sparse-checkout', 'set', 'in');
  const { text } = await toolbox(root);
  const write = (path) => text('write_file', { path, content: 'x' });
  expect(await write('lib/x')).toMatch(/^lib is a submodule/);
  expect(await write('out/b')).toMatch(/outside this sparse checkout/);
  expect(await text('move_file', { from: 'in/a', to: 'out/b' })).toMatch(/outside this sparse checkout/);
  for (const name of ['out/new', 'in/vendored/new']) expect(await write(name)).toMatch(/^Created/);
});
