import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findSource, parseSource } from '../../src/commands/init/source.ts';
import { init } from '../../src/commands/init.ts';
import { git, read, repository, scratch } from '../support/scratch.ts';

const env = { PATH: process.env.PATH };
const GITHUB = { server: 'https://github.com', repository: 'acme/runner' };
const ELSEWHERE = { server: 'https://git.example.com', repository: 'tools/ci/runner' };

const installedFrom = (resolved) => {
  const lock = { packages: { 'node_modules/gated-runner': { resolved } } };
  return path.join(scratch({ '.package-lock.json': lock }), 'gated-runner');
};

test.each([
  ['acme/runner', { ...GITHUB, ref: 'v1' }],
  ['acme/runner@release/2', { ...GITHUB, ref: 'release/2' }],
  ['github:acme/runner#abc', { ...GITHUB, ref: 'abc' }],
  ['git@github.com:acme/runner.git', { ...GITHUB, ref: 'v1' }],
  ['https://me:secret@github.com/acme/runner.git', { ...GITHUB, ref: 'v1' }],
  ['git.example.com/tools/ci/runner@v2', { ...ELSEWHERE, ref: 'v2' }],
  ['http://git.example.com:3000/tools/ci/runner/', { ...ELSEWHERE, server: 'http://git.example.com:3000', ref: 'v1' }],
])('--from %s', (given, source) => expect(parseSource(given)).toEqual(source));

test.each(['', 'acme', '../runner', '/opt/runner', 'acme/runner@', 'acme/runner@$(id)', 'acme/run ner'])(
  '--from %j is refused',
  (given) => expect(() => parseSource(given)).toThrow(/--from takes/),
);

test.each([
  ['git+ssh://git@github.com/acme/runner.git#0123abc', { ...GITHUB, ref: '0123abc' }],
  ['https://github.com/acme/runner/releases/download/v0.2.0/gated-runner-0.2.0.tgz', { ...GITHUB, ref: 'v0.2.0' }],
  ['git+file:///opt/acme/runner#0123abc', undefined],
  ['file:../gated-runner-0.2.0.tgz', undefined],
])('npm took it from %s', async (resolved, source) => {
  expect(await findSource(installedFrom(resolved), env)).toEqual(source);
});

test('a clone is named by its commit, once the remote has that', async () => {
  const clone = repository({ 'package.json': {} });
  git(clone, 'remote', 'add', 'origin', 'git@github.com:acme/runner.git');
  expect(await findSource(clone, env)).toBeUndefined();
  git(clone, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  expect(await findSource(clone, env)).toEqual({ ...GITHUB, ref: git(clone, 'rev-parse', 'HEAD').trim() });
});

test.each([
  ['github', '.github/workflows/runner.yml', 'uses: acme/runner@abc\n'],
  ['gitea', '.gitea/workflows/runner.yml', 'uses: https://github.com/acme/runner@abc\n'],
  ['gitlab', '.gitlab/runner.gitlab-ci.yml', '"git+https://github.com/acme/runner.git#abc"'],
])('the pipeline for %s needs no edit', async (forge, pipeline, line) => {
  const cwd = repository({});
  const { summary } = await init({ cwd, env, forge, installation: installedFrom('git://github.com/acme/runner#abc') });
  expect(read(cwd, pipeline)).toContain(line);
  expect(read(cwd, pipeline) + summary).not.toContain('OWNER');
  expect(read(cwd, `.${forge}/runner/policy.yaml`).split('\n')[0]).toBe(
    '# yaml-language-server: $schema=https://raw.githubusercontent.com/acme/runner/abc/schemas/policy.json',
  );
});

test('GitHub is not sent to another server, and the flag wins', async () => {
  const installation = installedFrom('git+https://git.example.com/acme/runner.git#abc');
  const [without, withFlag] = [repository({}), repository({})];
  expect((await init({ cwd: without, env, installation })).summary).toContain('placeholder');
  await init({ cwd: withFlag, env, installation, from: 'mine/runner@v3' });
  expect(read(withFlag, '.github/workflows/runner.yml')).toContain('uses: mine/runner@v3\n');
});

test.each([[{}], [{ 'node_modules/gated-runner/schemas/task.json': {} }]])(
  'with no address, the schema line names a file, and the one in %j first',
  async (files) => {
    const cwd = repository(files);
    await init({ cwd, env, installation: scratch() });
    const [, schema] = /\$schema=(.*)/.exec(read(cwd, '.github/runner/resolve.yaml'));
    expect(fs.existsSync(path.resolve(cwd, '.github/runner', schema))).toBe(true);
    expect(path.isAbsolute(schema)).toBe(Object.keys(files).length === 0);
  },
);
