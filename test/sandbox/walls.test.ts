import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { commit, git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { contentsOf, needSandbox, policyWith, serve, shellAs, shellWith, USERS } from './support.ts';

beforeEach(needSandbox);

/** Unlike `mv`, this never falls back to copying. */
const rename = (from, to) => `node -e 'fs.renameSync(...process.argv.slice(1))' ${from} ${to}`;

/** The scripts that succeeded. */
async function succeeding(shell, scripts) {
  const codes = [];
  for (const script of scripts) codes.push((await shell.run(script)).exit_code);
  return scripts.filter((_, index) => codes[index] === 0);
}

describe.for(USERS)('as $name, a script', (user) => {
  test('can write to the workspace, and nowhere else that lasts', async () => {
    const [outside, home] = [scratch({ file: 'kept' }), scratch({ '.bashrc': 'kept', '.cache/tool/x': 'kept' })];
    const shell = shellAs(user, { home, owns: [outside] });
    const before = [contentsOf(outside), contentsOf(home)];

    expect(await succeeding(shell, [`echo x >${outside}/file`, 'echo x >>~/.bashrc', 'echo x >~/.npmrc'])).toEqual([]);
    expect(await succeeding(shell, ['test -w /etc', 'test -w /usr/bin', 'test -w /proc/sys/kernel/hostname'])).toEqual(
      [],
    );
    const harmless = [
      'echo x >was',
      rename('was', 'inside'),
      'mkdir -p ~/.cache/tool ~/.new && echo x >~/.cache/tool/x',
      'mktemp',
    ];
    expect(await succeeding(shell, harmless)).toEqual(harmless);
    expect(read(shell.workspace, 'inside')).toBe('x\n');
    expect([contentsOf(outside), contentsOf(home)]).toEqual(before);
  });

  test('cannot write to the workspace in plan mode', async () => {
    const shell = shellAs(user, { access: 'read' });
    expect((await shell.run('touch file')).output).toContain('Read-only file system');
  });

  test('cannot plant a git hook, change a guarded file or forge an approval, even by renaming a parent', async () => {
    const workspace = repository({ 'ci/hooks/guard.sh': 'kept', '.github/workflows/ci.yml': 'kept' });
    writeFiles(workspace, { '.runner/task/plan.json': '{}' });
    git(workspace, 'init', '-q', 'vendor/nested');
    const before = contentsOf(workspace);
    const shell = shellAs(user, {
      workspace,
      guarded: ['ci/hooks/guard.sh', '.runner/task', 'missing.yaml'].map((name) => path.join(workspace, name)),
      hidden: [path.join(workspace, '.runner/task')],
    });
    const thrownAway = [
      'echo x >.git/hooks/pre-commit',
      'git config core.fsmonitor x',
      'git -C vendor/nested config core.fsmonitor x',
    ];
    const attempts = [
      ...thrownAway,
      'test -e .git/hooks/pre-commit || git config --local core.fsmonitor',
      'echo x >ci/hooks/guard.sh',
      'ln ci/hooks/guard.sh alias',
      'echo x >.github/workflows/new.yml',
      'echo {} >.runner/task/approval.json',
      'cat .runner/task/plan.json',
      ...['.git', '.runner', '.runner/task', 'ci', 'ci/hooks', '.github', 'vendor'].map((name) =>
        rename(name, 'moved'),
      ),
    ];
    expect(await succeeding(shell, attempts)).toEqual(thrownAway);
    expect(contentsOf(workspace)).toEqual(before);
    expect((await shell.run('echo x >ci/hooks/other.sh')).exit_code).toBe(0);
  });

  test('cannot read a planted secret, while git still works', async () => {
    const workspace = repository({ 'a.txt': 'old\n', '.env.tracked': 'PLANTED', '.gitignore': '.env\n*.pem\n' });
    const home = scratch({
      '.ssh/id_ed25519': 'PLANTED',
      '.config/gh/hosts.yml': 'PLANTED',
      '.npmrc': 'PLANTED',
      'keys/a.key': 'PLANTED',
      'notes/public.txt': 'public',
      'work/_temp/git-credentials-1.config': '[http]\n\textraheader = PLANTED\n',
      'work/output': 'PLANTED',
      '.gitconfig': '[url "https://PLANTED@example.com/"]\n\tinsteadOf = https://example.com/\n',
    });
    writeFiles(workspace, { 'a.txt': 'new\n', 'deep/er/.env': 'PLANTED', 'tls.pem': 'PLANTED' });
    git(workspace, 'config', 'http.https://example.com/.extraheader', 'AUTHORIZATION: basic PLANTED');
    git(workspace, 'config', 'include.path', `${home}/work/_temp/git-credentials-1.config`);
    git(workspace, 'remote', 'add', 'origin', 'https://x-access-token:PLANTED@example.com/a/b');
    const shell = shellAs(user, {
      workspace,
      home,
      env: { API_KEY: 'PLANTED', RUNNER_TEMP: `${home}/work/_temp` },
      hidden: [`${home}/work/output`],
      policy: policyWith({ paths: { secret: ['.env*', '*.pem', '~/keys/*.key'] } }),
    });

    const search =
      'grep -rsl "PLANTE[D]" . ~ /proc/[0-9]*/environ; git config -l | grep "PLANTE[D]"; git grep "PLANTE[D]"';
    expect((await shell.run(search)).output).toBe('');
    expect((await shell.run('cat ~/notes/public.txt')).output).toBe('public');
    const { output } = await shell.run('git status -s && git log --format=%s && git remote get-url origin && git diff');
    expect(output).toMatch(/^ M a.txt\nStart\nhttps:\/\/example.com\/a\/b\ndiff.*\+new\n$/s);
    expect(output).not.toContain('PLANTED');
  });

  test('cannot reach a server or a socket of the host', async () => {
    const [home, workspace, temp] = [scratch({ 'run/keep': '' }), repository(), scratch()];
    const sockets = [`${home}/run/a.sock`, `${workspace}/b.sock`, `${temp}/c.sock`];
    const reply = (_request, response) => response.end();
    const servers = [await serve(reply), ...(await Promise.all(sockets.map((file) => serve(reply, { path: file }))))];
    const targets = [`${servers[0].port}, '127.0.0.1'`, ...sockets.map((file) => `'${file}'`)];
    const scripts = targets.map((target) => `node -e "net.connect(${target}, () => process.exit(0))"`);

    expect(await succeeding(shellAs(user, { home, workspace, owns: [temp] }), scripts)).toEqual([]);
    expect(await succeeding(shellAs(user, { home, workspace, level: 'none' }), scripts)).toEqual(scripts);
  });

  test('has no capabilities, and sees neither other commands nor the means to start them', async () => {
    const shell = shellAs(user, {});
    const other = shell.run('touch /tmp/started; until [ -e /tmp/seen ]; do sleep 0.02; done; exit 7');
    await shell.run('until [ -e /tmp/started ]; do sleep 0.02; done');
    const { output } = await shell.run(
      'grep CapEff /proc/self/status; echo /proc/[0-9]*; ls /proc/1/fd/ /dev/runner >/dev/null; ls -A /dev/runner; ls /proc/$$/fd; touch /tmp/seen',
    );
    expect(output).toBe('CapEff:\t0000000000000000\n/proc/1 /proc/2\n0\n1\n2\n');
    expect((await other).exit_code).toBe(7);
  });

  test('cannot put its own programs or workspace in the way of a later command', async () => {
    const home = scratch({ '.local/bin/tool': '', 'work/keep': '' });
    const workspace = path.join(home, 'work/repo');
    git(home, 'init', '-q', workspace);
    const shell = shellAs(user, {
      home,
      workspace,
      env: { PATH: `${home}/bin:${home}/.local/bin:${process.env.PATH}` },
    });
    await shell.run('mkdir ~/bin; echo "exit 0" >~/bin/cat; chmod +x ~/bin/cat');
    const attempts = [
      'cat missing',
      'touch ~/.local/bin/cat',
      ...['~/.local', '~/work', '~'].map((name) => rename(name, `${name}/../moved`)),
    ];
    expect(await succeeding(shell, attempts)).toEqual([]);
  });
});

test("a linked worktree's pointer and repository stay as they are", async () => {
  const [main, workspace] = [repository({ a: '1' }), path.join(scratch(), 'tree')];
  git(main, 'worktree', 'add', '-q', workspace);
  const shell = shellWith({ workspace });
  const before = contentsOf(main);
  const harmless = [`echo x >${main}/.git/hooks/pre-commit`, 'git status'];
  expect(await succeeding(shell, ['echo x >.git', 'mv .git moved', ...harmless])).toEqual(harmless);
  expect(contentsOf(main)).toEqual(before);
});

test('the token stays hidden, and git stays current, after the runner itself has used git', async () => {
  const workspace = repository({ '.env': 'tracked' });
  git(workspace, 'config', 'http.extraheader', 'PLANTED');
  const shell = shellWith({ workspace });
  await shell.run('true');
  git(workspace, 'config', 'user.name', 'Someone');
  commit(workspace, { added: '' }, 'Later');
  const { output } = await shell.run('grep PLANTED .git/config; git status -s; git log -1 --format=%s');
  expect(output).toBe('Later\n');
});

test('a guarded file that is a link can be neither changed nor pointed elsewhere', async () => {
  const workspace = repository({ 'tools/real.sh': 'kept', 'ci/keep': '' });
  fs.symlinkSync('../tools/real.sh', path.join(workspace, 'ci/hook.sh'));
  const shell = shellWith({ workspace, guarded: [path.join(workspace, 'ci/hook.sh')] });
  expect(await succeeding(shell, ['echo x >ci/hook.sh', 'ln -sf keep ci/hook.sh', rename('ci', 'moved')])).toEqual([]);
});

test("a submodule's settings stay as they are and hold no token, and git still sees into it", async () => {
  const workspace = repository();
  git(workspace, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repository({ a: '1' }), 'lib');
  commit(workspace);
  git(path.join(workspace, 'lib'), 'config', 'http.extraheader', 'PLANTED');
  const shell = shellWith({ workspace });
  expect(await succeeding(shell, ['echo x >lib/.git', 'grep -r PLANTED .git'])).toEqual([]);
  expect((await shell.run('git -C lib config a.b planted')).exit_code).toBe(0);
  expect(read(workspace, '.git/modules/lib/config')).not.toContain('planted');
  expect((await shell.run('echo 2 >lib/a; git status --porcelain')).output).toBe(' M lib\n');
});

test('a .git left by an earlier run cannot bring a folder into sight', async () => {
  const [workspace, temp] = [repository(), scratch({ token: 'PLANTED' })];
  writeFiles(workspace, { 'left/.git': `gitdir: ${temp}\n`, 'odd/.git': 'nonsense' });
  const scripts = [`cat ${temp}/token`, 'true'];
  expect(await succeeding(shellWith({ workspace }), scripts)).toEqual(['true']);
});

test('a bwrap in the workspace is not the one that runs', async () => {
  const workspace = repository({ 'bin/bwrap': '#!/bin/sh\nexit 9\n' });
  fs.chmodSync(path.join(workspace, 'bin/bwrap'), 0o755);
  const shell = shellWith({ workspace, env: { PATH: `${workspace}/bin:${process.env.PATH}` } });
  expect((await shell.run('true')).exit_code).toBe(0);
});

test('a sandbox that cannot start is a failure of the run, never a command without one', async () => {
  const bin = scratch({ bwrap: '#!/bin/sh\necho "no namespaces" >&2; exit 1\n' });
  fs.chmodSync(path.join(bin, 'bwrap'), 0o755);
  const shell = shellWith({ env: { PATH: `${bin}:${process.env.PATH}` } });
  const outcome = { status: 'failed', reason: 'sandbox', summary: expect.stringContaining('no namespaces') };
  await expect(shell.run('true')).rejects.toMatchObject({ outcome });
  await expect(shell.run('true', { hosts: [] })).rejects.toMatchObject({ outcome });
});
