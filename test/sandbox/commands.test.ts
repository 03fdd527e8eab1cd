import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { commit, git, repository, scratch, writeFiles } from '../support/scratch.ts';
import { contentsOf, needSandbox, shellAs, shellWith, sleeper } from './support.ts';

const SOON = { timeout: 30_000 };

describe.for(['none', 'bubblewrap'])('commands with sandbox level %s', (level) => {
  beforeEach((context) => (level === 'none' ? undefined : needSandbox(context)));

  test('give their exit code, and both streams in order', async () => {
    const result = await shellWith({ level }).run('echo one; echo two >&2; echo three >/dev/stderr; cat; exit 3');
    expect(result).toEqual({ exit_code: 3, timed_out: false, output: 'one\ntwo\nthree\n', refused_hosts: [] });
  });

  test('can take input, give stdout apart, and reach a port that the runner listens on', async () => {
    const shell = shellWith({ level });
    const server = (await shell.listen()).on('connection', (socket) => socket.end('from the runner'));
    let stdout = '';
    const script = `cat; echo err >&2; cat </dev/tcp/127.0.0.1/${server.address().port}`;
    const { output } = await shell.run(script, { input: 'in\n', onStdout: (text) => (stdout += text) });
    server.close();
    expect([stdout, output]).toEqual(['in\nfrom the runner', 'err\n']);
  });

  test('start fresh, in the folder that they ask for', async () => {
    const shell = shellWith({ level, workspace: repository({ 'a b/file': '' }) });
    await shell.run('cd /; export LEFT=over');
    expect((await shell.run('echo "$PWD$LEFT"', { cwd: 'a b' })).output).toBe(`${shell.workspace}/a b\n`);
  });

  test('that cannot start say why, and the next one runs', async () => {
    const shell = shellWith({ level });
    const results = [
      await shell.run('true', { cwd: 'missing' }),
      await shell.run('echo a\0b'),
      await shell.run(`echo ${'x'.repeat(200_000)}`),
    ];
    expect(results.map(({ output }) => output).join('\n')).toMatch(/missing.*NUL.*longer/s);
    expect(results.map(({ exit_code }) => exit_code)).not.toContain(0);
    expect((await shell.run('kill -KILL 0')).exit_code).toBe(137);
    expect((await shell.run('true')).exit_code).toBe(0);
  });

  test('run side by side without mixing their output', async () => {
    const shell = shellWith({ level });
    const numbers = Array.from({ length: 40 }, (_, n) => n);
    const results = await Promise.all(numbers.map((n) => shell.run(`echo ${n}; exit ${n}`)));
    expect(results.map(({ output, exit_code }) => [output, exit_code])).toEqual(numbers.map((n) => [`${n}\n`, n]));
  });

  test('get only a harmless base and the variables that the task names', async () => {
    const env = { API_KEY: 'key-value', CI: 'true', BASH_ENV: '/key-value', HTTPS_PROXY: 'http://u:key-value@proxy' };
    const { output } = await shellWith({ level, env, pass: ['CI'] }).run('env');
    expect(output).toMatch(/^CI=true$/m);
    expect(output).toMatch(/^GIT_PAGER=cat$/m);
    expect(output).not.toContain('key-value');
  });

  test('get a home folder where the runner has none', async () => {
    const shell = shellWith({ level, env: { HOME: undefined } });
    expect(await shell.run('touch ~/file && git status --short')).toMatchObject({ exit_code: 0, output: '' });
  });

  test('have long output cut in the middle, redacted, and kept where they can read it', async () => {
    const shell = shellWith({ level, secrets: ['correct-horse-battery'] });
    const { output, spill } = await shell.run('seq 50000; printf correct-horse; sleep 0.05; echo -battery; seq 50000');
    expect(output).toMatch(/^1\n2\n.*characters cut.*\n50000\n$/s);
    expect(output.length).toBeLessThan(30_100);
    expect(path.dirname(spill)).toBe(shell.spills);
    expect((await shell.run(`grep -c REDACTED ${spill}; grep -c horse ${spill}`)).output).toBe('1\n0\n');
  });

  test('are stopped at their deadline, even if they ignore SIGTERM', async () => {
    const sleep = sleeper();
    const result = await shellWith({ level }).run(`trap '' TERM; ${sleep.command}; true`, { timeout: 0.3 });
    expect(result).toMatchObject({ exit_code: 124, timed_out: true });
    await expect.poll(sleep.count, SOON).toBe(0);
  });

  test('do not succeed by answering a cancellation with exit 0', async () => {
    const cancel = new AbortController();
    const script = `trap 'exit 0' TERM; echo ready; sleep 300 & wait`;
    const command = await shellWith({ level }).start(script, { signal: cancel.signal });
    await expect.poll(command.read, SOON).toBe('ready\n');
    cancel.abort();
    expect(await command.done).toMatchObject({ exit_code: 143, timed_out: false });
  });

  test('do not wait for what they leave in the background, and it ends', async () => {
    const sleep = sleeper();
    expect((await shellWith({ level }).run(`${sleep.command} & echo ok`)).output).toBe('ok\n');
    await expect.poll(sleep.count, SOON).toBe(0);
  });

  test('can reach a server that an earlier one started', async () => {
    const shell = shellWith({ level });
    const listen = `require('net').createServer((s) => s.end('hello')).listen(0, '127.0.0.1', function () {
      console.log(String(this.address().port)); })`;
    const server = await shell.start(`node -e "${listen}"`);
    let port = '';
    await expect.poll(() => (port += server.read()), SOON).toMatch(/^\d+\n$/);
    expect((await shell.run(`cat </dev/tcp/127.0.0.1/${port.trim()}`)).output).toBe('hello');
    expect(await server.stop()).toMatchObject({ exit_code: 143, output: port });
  });

  test('end when the shell closes, even in a session of their own, and leave no files', async (context) => {
    need(context, 'setsid');
    const [shell, sleep] = [shellWith({ level }), sleeper()];
    await shell.start(`mktemp; trap '' TERM; setsid nohup ${sleep.command} & ${sleep.command}; true`);
    await expect.poll(sleep.count, SOON).toBe(2);
    await shell.close();
    await expect.poll(sleep.count, SOON).toBe(0);
    await expect.poll(() => fs.readdirSync(shell.env.TMPDIR), SOON).toEqual([]);
    await expect(shell.run('true')).rejects.toThrow('closed');
  });

  test('end when the runner is killed', async (context) => {
    need(context, 'setsid');
    const [shell, sleep] = [shellAs({}, { level }), sleeper()];
    void shell.run(`setsid ${sleep.command} & env -i ${sleep.command}; true`);
    await expect.poll(sleep.count, SOON).toBe(2);
    shell.kill();
    await expect.poll(sleep.count, SOON).toBe(0);
    await expect.poll(() => fs.readdirSync(shell.env.TMPDIR), SOON).toEqual([]);
  });

  test('in plan mode let git neither write nor start a configured helper', async () => {
    const workspace = repository({ 'a.txt': 'old\n', 'b.txt': 'same\n', '.gitattributes': '* diff=x filter=x\n' });
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.x.textconv', 'filter.x.clean']) {
      git(workspace, 'config', key, 'echo HELPER >&2; true');
    }
    writeFiles(workspace, { 'a.txt': 'new\n' });
    fs.utimesSync(path.join(workspace, 'b.txt'), 1, 1);
    const before = contentsOf(workspace);
    const result = await shellWith({ level, workspace, access: 'read' }).run('git status -s && git diff && git log -p');
    expect(result).toMatchObject({ exit_code: 0, output: expect.stringMatching(/^ M a.txt\n.*-old\n\+new\n/s) });
    expect(result.output).not.toContain('HELPER');
    expect(contentsOf(workspace)).toEqual(before);
  });

  test('that only read do not pick up a bare repository among the files', async () => {
    const shell = shellWith({ level });
    git(shell.workspace, 'init', '-q', '--bare', 'stray');
    expect((await shell.run('git -C stray branch')).output).toContain('safe.bareRepository');
    expect((await shell.run('git -C stray branch', { hosts: [] })).exit_code).toBe(0);
  });

  describe('on a copy', () => {
    test('see the work in progress and each other, but no secrets, and leave the checkout alone', async () => {
      const workspace = repository({ '.gitignore': 'node_modules\n.env\n.runner\n', 'src/a.js': 'old' });
      const files = {
        'src/a.js': 'new',
        'node_modules/m/i.js': 'dep',
        'src/.env': 'KEY',
        '.runner/t/plan.json': 'KEY',
      };
      writeFiles(workspace, files);
      fs.symlinkSync(path.join(workspace, 'src/a.js'), path.join(workspace, 'link'));
      const before = contentsOf(workspace);
      const shell = shellWith({ level, workspace, fork: true, hidden: [path.join(workspace, '.runner/t')] });

      expect((await shell.run('cat src/a.js node_modules/m/i.js')).output).toBe('newdep');
      expect((await shell.run('git status --short')).output).toBe(' M src/a.js\n?? link\n');
      expect((await shell.run('grep -rs KEY . --exclude-dir=.git')).output).toBe('');
      await shell.run('echo changed >link; echo made >made; git add -A; git branch other');
      expect((await shell.run('cat a.js ../made', { cwd: path.join(workspace, 'src') })).output).toBe(
        'changed\nmade\n',
      );
      await shell.close();
      expect(contentsOf(workspace)).toEqual(before);
    });

    test('of a linked worktree leave its repository alone', async () => {
      const [main, workspace] = [repository({ a: '1' }), path.join(scratch(), 'tree')];
      git(main, 'worktree', 'add', '-q', workspace);
      commit(workspace, { a: '2' }, 'In the worktree');
      const before = contentsOf(main);
      const shell = shellWith({ level, workspace, fork: true });
      expect((await shell.run('git status -s; git log -1 --format=%s')).output).toBe('In the worktree\n');
      await shell.run('echo 3 >a; git add a; git branch other');
      expect(contentsOf(main)).toEqual(before);
    });
  });
});

test.for([
  ['(echo failed; exit 7) 2>&1 | tail -40', 7],
  ['(exit 7) | tail && echo passed', 7],
  ['cd . && (exit 7) | cat | cat # a comment', 7],
  ['set -e; (exit 7) | cat; true', 7],
  ['for n in 1; do if true; then (exit 7) | cat; fi; done', 7],
  ['time (exit 7) | cat', 7],
  ['echo é😀 | (exit 7) | cat', 7],
  ['cat <<E | (cat; exit 7) | cat\na | b\nE', 7],
  ['true | cat <<E && exit 7\ntext\nE', 7],
  ['true | cat >/dev/null <<E\ntext\nE\nexit 7', 7],
  ['yes | head -1', 0],
  ['set -e; yes | head -1 && yes | head -1; true', 0],
  ['yes | head -1 && exit 7', 7],
  ['(exit 7) | cat || true', 0],
  ['! false | grep x', 0],
  ['if (echo x; exit 1) | grep x; then exit 7; fi', 7],
  ['(exit 7) | (exit 5); exit ${PIPESTATUS[1]}', 5],
  ['true | cat & wait', 0],
  ['echo |', 2],
])('the pipeline %j exits with %i', async ([script, code]) => {
  expect((await shellWith({ level: 'none', workspace: scratch() }).run(script)).exit_code).toBe(code);
});
