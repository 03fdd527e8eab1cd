import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git, repository, scratch, writeFiles } from '../support/scratch.ts';
import { SECRET, toolbox } from './toolbox.ts';

function project() {
  const root = repository({ '.gitignore': 'deps\n', 'src/a.ts': 'x\nneedle 1\n', '.env': 'needle', 'gone.ts': '' });
  writeFiles(root, {
    'src/[id]/new.ts': 'Needle 2',
    'deps/b.ts': 'needle 3',
    '.runner/task/plan.ts': 'needle',
    bin: 'needle\0',
  });
  fs.rmSync(path.join(root, 'gone.ts'));
  fs.symlinkSync(scratch({ 'c.ts': 'needle' }), path.join(root, 'out'));
  fs.symlinkSync('.env', path.join(root, 'alias.ts'));
  execFileSync('mkfifo', [path.join(root, 'pipe')]);
  return root;
}

test('grep_search finds new files, and leaves out what is ignored, binary or refused', async () => {
  const { text } = await toolbox(project(), { mode: 'plan' });
  expect(await text('grep_search', { pattern: '(?i)needle' })).toBe('src/[id]/new.ts:1:Needle 2\nsrc/a.ts:2:needle 1');
  expect(await text('grep_search', { pattern: '\\d', path: 'src/[id]' })).toBe('src/[id]/new.ts:1:Needle 2');
  for (const named of ['deps', 'deps/b.ts']) {
    expect(await text('grep_search', { pattern: 'needle', path: named })).toBe('deps/b.ts:1:needle 3');
  }
  expect(await text('grep_search', { pattern: 'needle', path: 'pipe' })).toBe('No matches.');
});

test('a pattern is never an option, and a bad one is explained', async () => {
  const { text } = await toolbox(repository({ '-a\nb': '--help é\n' }));
  expect(await text('grep_search', { pattern: '--help .$' })).toBe('-a\nb:1:--help é');
  expect(await text('grep_search', { pattern: 'f(' })).toMatch(/missing closing parenthesis/);
  expect(await text('grep_search', { pattern: 'a', path: '*.ts' })).toMatch(/not a glob/);
});

test('results are bounded, and a cut never splits a secret', async () => {
  const many = Object.fromEntries(Array.from({ length: 501 }, (_, at) => [`many/${at}`, 'hit\n'.repeat(99)]));
  const { text } = await toolbox(repository({ ...many, long: `${'x'.repeat(485)}${SECRET}${'x'.repeat(200_000)}` }));
  expect((await text('grep_search', { pattern: 'hit' })).split('\n').slice(100)).toEqual([
    expect.stringMatching(/first 100/),
  ]);
  expect(await text('grep_search', { pattern: 'xx' })).toBe(`long:1:${'x'.repeat(485)}[REDACTED]xxxx…`);
  expect(await text('glob_search', { pattern: 'many/*' })).toMatch(/first 100/);
  expect(await text('list_directory', { path: 'many' })).toMatch(/first 500/);
});

test('glob_search', async () => {
  const root = project();
  const { call, text } = await toolbox(root, { mode: 'plan' });
  for (const pattern of ['*.ts', '**/*.{ts,js}', './src/**', `${root}/src/**/*.ts`, 'src/']) {
    expect(await text('glob_search', { pattern })).toBe('src/[id]/new.ts\nsrc/a.ts');
  }
  for (const pattern of ['src/*.ts', 'src/a.ts']) expect(await text('glob_search', { pattern })).toBe('src/a.ts');
  expect(await text('glob_search', { pattern: 'deps/*' })).toBe('deps/b.ts');
  expect(await text('glob_search', { pattern: 'nope/*' })).toBe('No files match.');
  for (const pattern of ['../*', 'out/*', '/*'])
    expect(await call('glob_search', { pattern })).toMatchObject({ refused: true });
});

test('list_directory leaves out what is refused', async () => {
  const { text } = await toolbox(project(), { mode: 'plan' });
  expect((await text('list_directory')).split('\n')).toEqual([
    '.gitignore',
    '.runner/',
    'bin',
    'deps/',
    'pipe',
    'src/',
  ]);
  expect(await text('list_directory', { path: 'bin' })).toMatch(/not a folder/);
});

test.each([
  ['outside a repository', () => scratch({ 'sub/a.ts': 'needle' })],
  [
    'in a repository within the repository',
    () => {
      const root = repository();
      writeFiles(root, { 'sub/a.ts': 'needle' });
      git(path.join(root, 'sub'), 'init', '-q');
      return root;
    },
  ],
])('searches work %s', async (_, make) => {
  const { text } = await toolbox(make());
  expect(await text('grep_search', { pattern: 'needle' })).toBe('sub/a.ts:1:needle');
  for (const pattern of ['*.ts', 'sub/*']) expect(await text('glob_search', { pattern })).toBe('sub/a.ts');
});

test('a git in the workspace is not the one that runs', async () => {
  const root = repository({ 'bin/git': '#!/bin/sh\nexit 9', a: 'needle' });
  fs.chmodSync(path.join(root, 'bin/git'), 0o755);
  const { text } = await toolbox(root, { env: { PATH: `${root}/bin:${process.env.PATH}` } });
  expect(await text('grep_search', { pattern: 'needle' })).toBe('a:1:needle');
});

test('a search ends on a pattern that backtracks', async () => {
  const { call } = await toolbox(repository({ ['a'.repeat(200)]: `${'a'.repeat(5000)}!` }));
  expect((await call('glob_search', { pattern: `${'*?'.repeat(16)}.ts` })).text).toBe('No files match.');
  expect((await call('grep_search', { pattern: '^(a+)+$' })).text).toMatch(/search failed|No matches/);
});
