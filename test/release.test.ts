/* This repository's own workflows. */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from './support/cli.ts';
import { need } from './support/programs.ts';
import { addRemote, commit, git, repository, scratch } from './support/scratch.ts';

test('actionlint accepts them', (context) => {
  need(context, 'actionlint');
  const linted = spawnSync('actionlint', { cwd: ROOT, encoding: 'utf8' });
  expect(linted).toMatchObject({ stdout: '', stderr: '', status: 0 });
});

test('a release tags its version once, moves v1 and attaches the package', () => {
  const root = repository({ '.gitignore': '*.tgz' });
  const remote = addRemote(root);
  const bin = scratch();
  fs.writeFileSync(`${bin}/gh`, '#!/bin/sh\ntest -s "$4" && echo "$@"', { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin, npm_config_update_notifier: 'false' };
  function release(version, branch = 'main') {
    const head = commit(root, { 'package.json': { name: 'it', version } });
    git(root, 'push', '-q', 'origin', `HEAD:${branch}`);
    return { head, ...spawnSync('bash', [`${ROOT}/scripts/release.sh`], { cwd: root, env, encoding: 'utf8' }) };
  }

  const first = release('0.1.0');
  expect(first).toMatchObject({ status: 0, stdout: expect.stringContaining('release create v0.1.0 it-0.1.0.tgz') });
  expect(release('0.1.0')).toMatchObject({ status: 1, stderr: expect.stringContaining('Raise the version') });
  expect(release('0.2.0', 'other')).toMatchObject({ status: 1, stderr: expect.stringContaining('main') });
  const second = release('0.2.0');
  const beta = release('0.3.0-beta.1');
  expect(beta.stdout).toContain('--prerelease');
  expect(git(remote, 'tag', '--format=%(refname:short) %(objectname)').split('\n')).toEqual([
    `v0.1.0 ${first.head}`,
    `v0.2.0 ${second.head}`,
    `v0.3.0-beta.1 ${beta.head}`,
    `v1 ${second.head}`,
  ]);
});
