import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { serveRegistry } from '../support/registry.ts';
import { repository, scratch } from '../support/scratch.ts';
import { needSandbox, policyWith, REAL_HOME, serve, shellAs, shellWith, USERS } from './support.ts';

beforeEach(needSandbox);

const policy = policyWith({ network: { private: ['127.0.0.1'] } });
const hello = (_request, response) => response.end('hello');

describe.for(USERS)('as $name', (user) => {
  test('npm installs through the proxy, and then the tests pass', async (context) => {
    need(context, 'npm', 'tar');
    const registry = await serveRegistry();
    const workspace = repository(registry.project);
    const shell = shellAs(user, { workspace, policy });

    expect((await shell.run('npm test 2>&1 | tail -40')).exit_code).toBe(1);
    expect(await shell.run('npm install', { hosts: [registry.host] })).toMatchObject({ exit_code: 0 });
    expect(await shell.run('npm test', { hosts: [] })).toMatchObject({ exit_code: 0, refused_hosts: [] });
    expect(shell.events).toContainEqual({ type: 'connection', host: '127.0.0.1', port: registry.port, allowed: true });
    expect(fs.readdirSync(shell.env.HOME)).toEqual([]);
  });

  test("a Python project's tests fail, and pass once it is mended", async (context) => {
    need(context, 'python3');
    const workspace = repository({
      'calc.py': 'def add(a, b): return a - b\n',
      'test_calc.py': [
        'import calc, tempfile, unittest',
        'class Add(unittest.TestCase):',
        '  def test_add(self):',
        '    with tempfile.TemporaryFile(): self.assertEqual(calc.add(1, 2), 3)',
      ].join('\n'),
    });
    // The real home folder, where a version manager may have put Python.
    const shell = shellAs(user, { workspace, ...(!user.uid && { home: REAL_HOME }) });
    expect((await shell.run('python3 -m unittest')).output).toContain('FAILED (failures=1)');
    await shell.run('echo "def add(a, b): return (a + b)" >calc.py');
    expect(await shell.run('python3 -m unittest')).toMatchObject({ exit_code: 0 });
  });
});

test('a toolchain under HOME runs, and writes its cache', async () => {
  const home = scratch({
    '.tool/bin/tool':
      '#!/bin/sh\nmkdir -p ~/.cache/tool && cp ~/.tool/lib/data ~/.cache/tool && cat ~/.cache/tool/data',
    '.tool/lib/data': 'works',
  });
  fs.chmodSync(path.join(home, '.tool/bin/tool'), 0o755);
  const shell = shellWith({ home, env: { PATH: `${home}/.tool/bin:${process.env.PATH}` } });
  expect((await shell.run('tool')).output).toBe('works');
  expect(fs.readdirSync(home)).toEqual(['.tool']);
});

test('each command reaches its own hosts and no others, by plain HTTP and by tunnel', async (context) => {
  need(context, 'curl');
  const [first, second] = [await serve(hello), await serve(hello)];
  const shell = shellWith({ policy });
  for (const curl of ['curl -fsS --noproxy ""', 'curl -fsS --noproxy "" --proxytunnel']) {
    const allowed = await shell.run(`${curl} ${first.url}`, { hosts: [first.host] });
    expect(allowed).toMatchObject({ output: 'hello', refused_hosts: [] });
    const other = await shell.run(`${curl} ${second.url}`, { hosts: [first.host] });
    expect(other).toMatchObject({ output: expect.stringContaining('403'), refused_hosts: [second.host] });
    expect((await shell.run(`${curl} ${first.url}`, { hosts: [] })).refused_hosts).toEqual([first.host]);
  }
  expect(shell.events.map(({ allowed }) => allowed)).toEqual([true, false, false, true, false, false]);
  expect([first.requests.length, second.requests.length]).toEqual([2, 0]);
});

test("a command's right to the proxy ends with it", async (context) => {
  need(context, 'curl');
  const server = await serve(hello);
  const shell = shellWith({ policy });
  await shell.run('echo "$http_proxy" >/tmp/proxy', { hosts: [server.host] });
  expect((await shell.run(`curl -fsS -x "$(cat /tmp/proxy)" ${server.url}`)).output).toContain('407');
  expect(server.requests).toEqual([]);
});

test.for([
  [{ allow: ['*'], private: [] }, 'network.private'],
  [{ allow: ['example.com'], private: ['127.0.0.1'] }, 'network.allow'],
])('the policy %j overrules the plan', async ([network, key], context) => {
  need(context, 'curl');
  const server = await serve(hello);
  const shell = shellWith({ policy: policyWith({ network }) });
  const { output, refused_hosts } = await shell.run(`curl -s -o /dev/null ${server.url}`, { hosts: [server.host] });
  expect([output, refused_hosts]).toEqual([expect.stringContaining(key), []]);
  expect(shell.events).toMatchObject([{ allowed: false, reason: expect.stringContaining(key) }]);
  expect(server.requests).toEqual([]);
});

test("the owner's proxy is used, and its password stays out of sight", async (context) => {
  need(context, 'curl');
  const [server, upstream] = [await serve(hello), await serve((_request, response) => response.end('proxied'))];
  const shell = shellWith({ policy, env: { http_proxy: `http://user:hunter2@${upstream.host}` } });
  const { output } = await shell.run(`curl -sS ${server.url}/page; env | grep hunter2`, { hosts: [server.host] });
  expect(output).toBe('proxied');
  expect(upstream.requests[0].url).toBe(`${server.url}/page`);
  expect(upstream.requests[0].headers['proxy-authorization']).toBe(`Basic ${btoa('user:hunter2')}`);
});
