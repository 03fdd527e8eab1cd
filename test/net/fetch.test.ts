import { execFile, execFileSync } from 'node:child_process';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createFetch, upstreamProxy } from '../../src/net/fetch.ts';
import { startModelServer } from '../support/model-server.ts';
import { need } from '../support/programs.ts';
import { read, scratch } from '../support/scratch.ts';

async function listen(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Answers plain requests itself, and tunnels to loopback. */
async function startProxy() {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, login: headers['proxy-authorization'] });
  const server = http.createServer((request, response) => {
    note(request);
    response.end('from the proxy');
  });
  server.on('connect', (request, client) => {
    note(request);
    const target = net.connect(request.url.split(':')[1], '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, target]) socket.on('error', () => socket.destroy());
    client.pipe(target).pipe(client);
  });
  return { host: await listen(server), seen };
}

describe('upstreamProxy', () => {
  test('goes by the scheme, and prefers the lower-case name', () => {
    const env = { HTTPS_PROXY: 'http://upper:1', https_proxy: 'lower:2' };
    expect(upstreamProxy(env, 'https://example.org').href).toBe('http://lower:2/');
    expect(upstreamProxy(env, 'http://example.org')).toBeUndefined();
  });

  test.each([
    ['*', 'https://example.org', true],
    ['a.test, Example.org', 'https://api.example.org', true],
    ['.example.org', 'https://example.org', true],
    ['*.example.org', 'https://api.example.org.', true],
    ['example.org', 'https://badexample.org', false],
    ['example.org:443', 'https://example.org', true],
    ['example.org:8443', 'https://example.org', false],
    ['10.0.0.0/8', 'https://10.1.2.3', true],
    ['10.0.0.0/8,10.0.0.0/99,10.0.0.0/', 'https://11.1.2.3', false],
    ['2.3', 'https://10.1.2.3', false],
    ['::1', 'https://[::1]:8443', true],
    ['[::1]:8443', 'https://[::1]:8443', true],
    ['fd00::/8', 'https://[fd12::1]', true],
    [',', 'https://localhost', false],
  ])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, exempt) => {
    expect(upstreamProxy({ HTTPS_PROXY: 'http://proxy:1', NO_PROXY }, url) === undefined).toBe(exempt);
  });

  test('names a setting that it cannot use, but not its password', () => {
    const check = () => upstreamProxy({ HTTPS_PROXY: 'socks5://me:word@proxy' }, 'https://example.org');
    expect(check).toThrow(/^HTTPS_PROXY is not an http or https URL(?!.*word)/);
  });
});

test('createFetch routes each hop of a redirect by itself, and logs in to the proxy', async () => {
  const proxy = await startProxy();
  const elsewhere = await listen(http.createServer((_, response) => response.end('direct')));
  const location = `http://${elsewhere}/next`;
  const exempt = await listen(http.createServer((_, response) => response.writeHead(302, { location }).end()));
  const get = async (env) => (await createFetch(env)(`http://${exempt}/`)).text();
  expect(await get({})).toBe('direct');
  expect(await get({ HTTP_PROXY: `http://me:p%40ss@${proxy.host}`, NO_PROXY: exempt })).toBe('from the proxy');
  expect(proxy.seen).toEqual([{ method: 'GET', url: location, login: `Basic ${btoa('me:p@ss')}` }]);
});

// Node reads NODE_EXTRA_CA_CERTS when it starts, so this needs a process. That it exits shows that no socket holds it.
test('a model behind a private CA is reached directly and through HTTPS_PROXY', async (context) => {
  need(context, 'openssl');
  const root = scratch();
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext';
  execFileSync('openssl', [...request.split(' '), 'subjectAltName=IP:127.0.0.1'], { cwd: root, stdio: 'pipe' });
  const tls = { key: read(root, 'key.pem'), cert: read(root, 'cert.pem') };
  const { url } = await startModelServer(() => ({ text: 'Hello' }), { tls });
  const contents = `
    import { openModel } from '../../src/model/open.ts';
    const spec = { provider: 'openai-compatible', name: 'm', base_url: '${url}' };
    const request = { system: 's', tools: [], messages: [], signal: new AbortController().signal, deadline: 0 };
    openModel(spec, { env: process.env })
      .then((model) => model.complete(request))
      .then((reply) => console.log(reply.error ?? reply.message.text));`;
  const outfile = path.join(root, 'ask.cjs');
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  const ask = async (env) => (await promisify(execFile)(process.execPath, [outfile], { env })).stdout;

  const proxy = await startProxy();
  const trusting = { NODE_EXTRA_CA_CERTS: path.join(root, 'cert.pem') };
  const proxied = { HTTPS_PROXY: `http://${proxy.host}` };
  expect(await ask({ ...trusting, ...proxied, NO_PROXY: '127.0.0.1' })).toBe('Hello\n');
  expect(proxy.seen).toEqual([]);
  expect(await ask({ ...trusting, ...proxied })).toBe('Hello\n');
  expect(proxy.seen).toMatchObject([{ method: 'CONNECT', url: new URL(url).host }]);
  for (const env of [{}, proxied]) expect(await ask(env)).toMatch(/self.signed.*set NODE_EXTRA_CA_CERTS/);
});
