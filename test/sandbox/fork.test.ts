import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createFork } from '../../src/sandbox/fork.ts';
import { need } from '../support/programs.ts';
import { git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { toolbox } from '../tools/toolbox.ts';
import { contentsOf, needSandbox, policyWith, shellAs, shellWith, USERS } from './support.ts';

/** Enough files for a folder to be overlaid. */
const many = (folder) => Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${folder}/many/${n}`, '']));

/** A PATH on which overlays cannot be mounted. */
function pathWithoutOverlays() {
  const bin = scratch({ mount: '#!/bin/sh\nexit 32\n' });
  fs.chmodSync(path.join(bin, 'mount'), 0o755);
  return `${bin}:${process.env.PATH}`;
}

function forksOf(workspace, { level = 'bubblewrap', home = scratch(), PATH = process.env.PATH } = {}) {
  const env = { PATH, HOME: home, TMPDIR: scratch() };
  return async function fork(source = workspace, options = {}) {
    const made = await createFork(source, { level, env, policy: policyWith(), hidden: [], ...options });
    onTestFinished(made.dispose);
    /** Each call opens a new shell. */
    const run = async (script) => {
      const shell = shellWith({ level, workspace, env, fork: made });
      const { output } = await shell.run(script, { hosts: [] });
      await shell.close();
      return output;
    };
    return { ...made, run };
  };
}

describe.for(['overlays', 'copies'])('with %s', (method) => {
  beforeEach(needSandbox);

  test("a fork has its parent's ignored files and HOME, and its writes reach no other", async () => {
    const workspace = repository({ '.gitignore': 'node_modules\n' });
    writeFiles(workspace, { ...many('node_modules'), 'node_modules/a': 'host ', 'node_modules/gone': '' });
    const home = scratch({ '.npm/a': 'host ', 'go/pkg/mod/a': 'host ', '.cache/other/token': '', '.profile': '' });
    fs.symlinkSync('.profile', path.join(home, '.linked'));
    const before = contentsOf(home);
    const fork = forksOf(workspace, { home, ...(method === 'copies' && { PATH: pathWithoutOverlays() }) });
    const files = 'node_modules/a ~/.npm/a ~/go/pkg/mod/a ~/.cache/new ~/.m2/repository/a';
    const append = (word) => `mkdir -p ~/.m2/repository; for file in ${files}; do printf '${word} ' >>$file; done`;

    const base = await fork();
    expect(await base.run(`${append('base')}; rm node_modules/gone; ls ~/.cache`)).toBe('new\n');
    const child = await fork(base);
    expect(await child.run(append('child'))).toBe('');
    const sibling = await fork(base);

    expect(await child.run(`cat ${files}`)).toBe(`${'host base child '.repeat(3)}${'base child '.repeat(2)}`);
    for (const other of [base, sibling]) {
      expect(await other.run(`cat ${files}; ls node_modules`)).toBe(`${'host base '.repeat(3)}base base a\nmany\n`);
    }
    const located = [`${child.root}/node_modules/a`, `${home}/.npm/a`, `${home}/.m2/repository/a`].map(child.locate);
    expect(located.map((file) => fs.readFileSync(file, 'utf8'))).toEqual([
      'host base child ',
      'host base child ',
      'base child ',
    ]);
    expect(fs.existsSync(path.join(child.root, 'node_modules/a'))).toBe(method === 'copies');
    expect([read(workspace, 'node_modules/a'), contentsOf(home)]).toEqual(['host ', before]);
  });
});

describe.for(['none', 'bubblewrap'])('with sandbox level %s', (level) => {
  beforeEach((context) => (level === 'none' ? undefined : needSandbox(context)));

  test("a virtualenv from the checkout imports a grandchild's own files", async (context) => {
    need(context, 'python3');
    const workspace = repository({ '.gitignore': '.venv\n', 'src/app.py': 'print("checkout")' });
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: workspace });
    const [python] = fs.readdirSync(path.join(workspace, '.venv/lib'));
    writeFiles(workspace, {
      [`.venv/lib/${python}/site-packages/app.pth`]: `${workspace}/src\n`,
      '.venv/bin/app': `#!${workspace}/.venv/bin/python\nimport app\n`,
    });
    fs.chmodSync(path.join(workspace, '.venv/bin/app'), 0o755);
    const fork = forksOf(workspace, { level });
    const child = await fork(await fork());
    writeFiles(child.root, { 'src/app.py': 'print("child")' });
    expect(await child.run('.venv/bin/app; git status -s -uno; git log --format=%s')).toBe(
      'child\n M src/app.py\nStart\n',
    );
  });

  test('a fork has no secrets and no token, and a command that fails says what it lacked', async () => {
    const workspace = repository({ '.gitignore': 'data\n', '.env.test': 'PLANTED' });
    writeFiles(workspace, { ...many('data'), 'data/.env': 'PLANTED' });
    git(workspace, 'config', 'http.extraheader', 'PLANTED');
    const fork = forksOf(workspace, { level });
    const child = await fork(await fork());
    expect(await child.run('grep -r PLANTED .; git status -s; ls data/many | wc -l')).toBe('1000\n');
    expect(git(child.root, 'status', '-s')).toBe('');
    const { hidden_files } = await shellWith({ level, workspace, fork: child }).run('cat .env.test');
    expect(hidden_files.toSorted()).toEqual(['.env.test', 'data/.env']);
  });

  test('untracked files can be left out, whatever their names', async () => {
    const workspace = repository({ '.gitignore': 'ignored\n', 'src/a': 'old' });
    writeFiles(workspace, { 'ignored/a': '', 'src/new': '', 'src/a': 'new' });
    fs.writeFileSync(Buffer.from(`${workspace}/src/caf\xe9`, 'latin1'), '');
    const fork = forksOf(workspace, { level });
    expect(fs.readdirSync(`${(await fork()).root}/src`, 'latin1')).toEqual(['a', 'caf\xe9', 'new']);
    expect(await (await fork(workspace, { untracked: false })).run('ls . src; cat src/a')).toBe(
      '.:\nsrc\n\nsrc:\na\nnew',
    );
  });
});

describe('in the sandbox', () => {
  beforeEach(needSandbox);

  test.for(USERS)('$name can fork beside an unreadable folder, and write to the stores', async (user) => {
    const workspace = repository({ '.gitignore': 'db\nnode_modules\n' });
    writeFiles(workspace, { 'db/data': '', ...many('node_modules') });
    const shell = shellAs(user, { workspace, fork: true, home: scratch({ '.cargo/registry/a': 'warm\n' }) });
    fs.chmodSync(path.join(workspace, 'db'), 0);
    onTestFinished(() => fs.chmodSync(path.join(workspace, 'db'), 0o700));
    const script = 'id -u | tee -a node_modules/many/0 >>~/.cargo/registry/a; cat ~/.cargo/registry/a';
    const { output } = await shell.run(`${script}; stat -fc %T node_modules; grep CapEff /proc/self/status`);
    expect(output).toBe(`warm\n${user.uid ?? process.getuid()}\noverlayfs\nCapEff:\t0000000000000000\n`);
  });

  test('file tools find in dependencies what commands put there, and follow no link out', async () => {
    const workspace = repository({ '.gitignore': 'node_modules\n' });
    writeFiles(workspace, { ...many('node_modules'), 'node_modules/.pnpm/a/old.js': 'from the host\n' });
    const home = scratch({ 'go/pkg/mod/old.go': '', 'notes.txt': 'private' });
    const fork = await forksOf(workspace, { home })();
    const links = 'ln -s .pnpm/a node_modules/a; ln -s ~/notes.txt node_modules/out; ln -s ~/notes.txt ~/go/pkg/out';
    await fork.run(`${links}; echo installed | tee node_modules/a/new.js >~/go/pkg/mod/new.go`);
    const { call } = await toolbox(fork.root, { fork, level: 'bubblewrap', env: { HOME: home } });
    const text = async (...args) => (await call(...args)).text;

    for (const [folder, name] of [
      ['node_modules/a', 'new.js'],
      [`${home}/go/pkg/mod`, 'new.go'],
    ]) {
      expect(await text('read_file', { path: `${folder}/${name}` })).toContain('installed');
      expect(await text('list_directory', { path: folder })).toMatch(/^new.*\nold/);
      expect(await text('glob_search', { pattern: `${folder}/n*` })).toContain(name);
      expect(await text('grep_search', { pattern: 'install', path: folder })).toContain(`${name}:1:installed`);
    }
    for (const link of ['node_modules/out', `${home}/go/pkg/out`]) {
      expect(await text('read_file', { path: link })).toContain('outside the allowed paths');
    }
    await call('edit_file', { path: 'node_modules/a/new.js', old_string: 'installed', new_string: 'edited' });
    expect(await text('shell_exec', { command: 'cat node_modules/a/new.js' })).toContain('edited');
  });

  test('a build can remove its output, and a copied folder no longer follows its source', async () => {
    const workspace = repository({ '.gitignore': 'target\nnode_modules\n' });
    writeFiles(workspace, { ...many('target'), ...many('node_modules') });
    const fork = forksOf(workspace);
    expect(await (await fork()).run('rm -r target && echo removed')).toBe('removed\n');
    const copied = await fork(workspace, { copy: true });
    writeFiles(workspace, { 'node_modules/later': '' });
    expect(await copied.run('ls node_modules')).toBe('many\n');
  });

  test("a link left in a fork's HOME leads its child nowhere", async () => {
    const outside = scratch({ 'pkg/kept': '' });
    const home = scratch();
    const fork = forksOf(repository(), { home });
    const base = await fork();
    await base.run(`ln -s ${outside} ~/.npm; ln -s ${outside} ~/go; ln -s ${outside} ~/.config`);
    fs.mkdirSync(path.join(home, '.config'));
    expect(await (await fork(base)).run('ls ~/.npm/ ~/go/pkg/ 2>/dev/null; touch ~/.config/new')).toBe('');
    expect(fs.readdirSync(outside)).toEqual(['pkg']);
  });
});
