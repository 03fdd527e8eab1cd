import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { commit, git, read, repository, scratch, writeFiles } from '../support/scratch.ts';
import { contentsOf, needSandbox, policyWith, serve, shellWith } from './support.ts';

const policy = policyWith({ network: { private: ['127.0.0.1'] } });
const hello = (_request, response) => response.end('hello');

describe.for(['none', 'bubblewrap'])('with sandbox level %s', (level) => {
  beforeEach((context) => (level === 'none' ? undefined : needSandbox(context)));

  test('commands run as in CI, and extra variables reach one command only', async () => {
    const shell = shellWith({ level });
    expect((await shell.run('echo $CI $TOKEN', { env: { TOKEN: 'given' } })).output).toBe('true given\n');
    expect((await shell.run('echo $CI $TOKEN')).output).toBe('true\n');
  });

  test('a command that passes a limit is stopped, and told which', async () => {
    const shell = shellWith({ level, limits: { memory_mb: 100, processes: 5 } });
    const hold = (mb) => `node -e 'const held = Buffer.alloc(${mb}e6, 1); setTimeout(() => held, 20000)' &`;
    const [within, memory, processes] = await Promise.all([
      shell.run('for n in 1 2 3 4; do sleep 0.4 & done; wait'),
      shell.run(`${hold(60)} ${hold(60)} wait`),
      shell.run('for n in 1 2 3 4 5; do sleep 20 & done; wait'),
    ]);
    expect(within).toMatchObject({ exit_code: 0, output: '' });
    expect(memory).toMatchObject({
      exit_code: 137,
      output: expect.stringContaining('100 MB of memory (limits.memory_mb)'),
    });
    expect(processes).toMatchObject({
      exit_code: 137,
      output: expect.stringContaining('5 processes (limits.processes)'),
    });
  });
});

describe('in the sandbox', () => {
  beforeEach(needSandbox);

  test('the listed services answer on localhost, and no others', async (context) => {
    need(context, 'curl');
    const servers = [await serve(hello), await serve(hello), await serve(hello)];
    const shell = shellWith({ services: [servers[0].port, servers[1].port] });
    const script = servers.map(({ port }) => `curl -s localhost:${port}; echo " $?"`).join('; ');
    expect((await shell.run(script, { hosts: [] })).output).toBe('hello 0\nhello 0\n 7\n');
  });

  test("without a password, the proxy gives a command its own hosts and not its neighbour's", async (context) => {
    need(context, 'curl');
    const server = await serve(hello);
    const shell = shellWith({ policy });
    const curl = `curl -s -o /dev/null -w '%{http_code}' --noproxy '' -x "$(cat /tmp/proxy)" ${server.url}`;
    const owner = await shell.start(`echo "\${http_proxy#*@}" >/tmp/proxy; ${curl}; echo; sleep 60`, {
      hosts: [server.host],
    });
    await expect.poll(owner.read, { timeout: 30_000 }).toBe('200\n');
    expect((await shell.run(curl, { hosts: [] })).output).toBe('403');
    expect((await shell.run(curl)).output).toBe('407');
  });

  test('Java reaches its hosts', async (context) => {
    need(context, 'java');
    const server = await serve(hello);
    const main = `new java.net.URL("${server.url}").openStream().transferTo(System.out);`;
    const workspace = repository({
      'Get.java': `class Get { public static void main(String[] a) throws Exception { ${main} } }`,
    });
    const { output } = await shellWith({ workspace, policy }).run('java Get.java 2>/dev/null', {
      hosts: [server.host],
    });
    expect(output).toBe('hello');
  });

  test('a repeated refusal is said once, and counted', async (context) => {
    need(context, 'curl');
    const server = await serve(hello);
    const shell = shellWith({});
    const { output } = await shell.run(`curl -s '${server.url}/[1-5]' >/dev/null`, { hosts: [server.host] });
    expect(output.trim()).toMatch(/^\[The sandbox refused 5 connections: .*network.private.\]$/);
    expect(shell.events.map(({ repeats }) => repeats)).toEqual([undefined, 4]);
  });

  test("tools can write their settings, hooks and scratch data to .git, which doesn't keep them", async () => {
    const workspace = repository({ a: '1' });
    git(workspace, 'config', 'http.extraheader', 'PLANTED');
    const before = contentsOf(path.join(workspace, '.git'));
    const run = (script) => shell.run(`set -e; ${script}`, { hosts: [] });
    const shell = shellWith({ workspace });
    const writes = 'git config core.hooksPath .githooks; touch .git/hooks/pre-push; mkdir -p .git/lfs/tmp';
    expect(await run(`${writes}; echo 2 >a; git status -s; ! grep PLANTED .git/config`)).toMatchObject({
      exit_code: 0,
      output: ' M a\n',
    });
    for (const refused of ['git config core.hooksPath', 'git stash', 'git add a', 'git branch other', 'git mv a b']) {
      expect((await run(refused)).exit_code, refused).not.toBe(0);
    }
    expect(contentsOf(path.join(workspace, '.git'))).toEqual(before);
  });

  test('git status works after a file in Git LFS has changed', async (context) => {
    need(context, 'git-lfs');
    const workspace = repository({ '.gitattributes': '*.bin filter=lfs -text\n' });
    git(workspace, 'lfs', 'install', '--local');
    commit(workspace, { 'a.bin': 'old' });
    writeFiles(workspace, { 'a.bin': 'new' });
    expect(await shellWith({ workspace }).run('git status -s')).toMatchObject({ exit_code: 0, output: ' M a.bin\n' });
  });

  test('a program is found through a link on the PATH, and what lies beside it is not', async () => {
    const [bin, tools] = [scratch(), scratch({ tool: '#!/bin/sh\necho ran\n', beside: '' })];
    fs.chmodSync(path.join(tools, 'tool'), 0o755);
    fs.symlinkSync(path.join(tools, 'tool'), path.join(bin, 'tool'));
    const shell = shellWith({ env: { PATH: `${bin}:${process.env.PATH}` } });
    expect((await shell.run(`tool; ls ${tools}`)).output).toBe('ran\ntool\n');
  });

  test('`npm ci` works beside a runner in node_modules, and leaves the runner alone', async (context) => {
    need(context, 'npm');
    const workspace = repository({
      'package.json': {},
      'package-lock.json': { lockfileVersion: 3, packages: { '': {} } },
    });
    writeFiles(workspace, { 'node_modules/gated-runner/dist/cli.js': 'kept' });
    const shell = shellWith({ workspace, guarded: [path.join(workspace, 'node_modules/gated-runner/dist')] });
    const result = await shell.run('npm ci --no-audit >/dev/null && ls node_modules', { hosts: [] });
    expect(result).toMatchObject({ exit_code: 0, output: '' });
    expect(read(workspace, 'node_modules/gated-runner/dist/cli.js')).toBe('kept');
  });

  test("commands get the owner's registries, but no token and no coding agent's login", async () => {
    const mirror = '<mirrors><mirror><url>https://maven.example/</url></mirror></mirrors>';
    const logins = ['.claude/.credentials.json', '.codex/auth.json', '.gemini/oauth_creds.json', '.claude.json'];
    const home = scratch({
      '.npmrc': 'registry=https://me:PLANTED@npm.example/\n//npm.example/:_authToken=PLANTED\n',
      '.m2/settings.xml': `<settings><servers><server><password>PLANTED</password></server></servers>${mirror}</settings>`,
      ...Object.fromEntries([...logins, '.local/share/opencode/auth.json'].map((name) => [name, 'PLANTED'])),
    });
    const { output } = await shellWith({ home }).run('grep -r PLANTED ~; cat ~/.npmrc ~/.m2/settings.xml');
    expect(output).toBe(`registry=https://npm.example/\n<settings>${mirror}</settings>\n`);
  });

  test('pyenv makes new shims in a fork, and does not try where they are read-only', async () => {
    const home = scratch({ '.pyenv/pyenv.d/exec/pip-rehash.bash': 'touch ~/.pyenv/shims/new', '.pyenv/shims/pip': '' });
    const install = 'source ~/.pyenv/pyenv.d/exec/pip-rehash.bash && ls ~/.pyenv/shims';
    expect((await shellWith({ home }).run(install)).output).toBe('pip\n');
    expect((await shellWith({ home, fork: true }).run(install)).output).toBe('new\npip\n');
    expect(fs.readdirSync(path.join(home, '.pyenv/shims'))).toEqual(['pip']);
  });
});
