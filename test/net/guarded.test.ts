// Every address that these tests fetch or resolve to is on loopback, so even a broken guard stays on this machine.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import net from 'node:net';
import zlib from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { guardedFetch } from '../../src/net/guarded.ts';
import { policyWith, serve } from '../sandbox/support.ts';
import { need } from '../support/programs.ts';
import { read, scratch } from '../support/scratch.ts';

const hello = (_request, response) => response.end('hello');
const redirectTo = (location) => (_request, response) => response.writeHead(302, { location }).end('moved');

const get = (url, { network = { private: ['site.test'] }, ...options } = {}) =>
  guardedFetch(url, {
    policy: policyWith({ network }),
    env: {},
    maxBytes: 1000,
    resolver: async () => ['127.0.0.1'],
    ...options,
  });

test('fetches a named private exception, under its own name', async () => {
  const { port, requests } = await serve((_request, response) => response.writeHead(404, { 'x-a': 'b' }).end('gone'));
  const page = await get(`http://site.test:${port}/a?b=c#d`);
  expect([page.status, page.headers.get('x-a'), String(page.body), page.truncated]).toEqual([404, 'b', 'gone', false]);
  expect([requests[0].url, requests[0].headers.host]).toEqual(['/a?b=c', `site.test:${port}`]);
});

test.for([
  ...[
    '127.0.0.1',
    '127.1',
    '2130706433',
    '0x7f000001',
    '0177.0.0.1',
    '0x7f.1',
    '127.0.0.1.',
    '①②⑦.0.0.1',
    '%31%32%37.1',
  ],
  ...['[::ffff:127.0.0.1]', '[::ffff:7f00:1]', '[0:0:0:0:0:ffff:7f00:1]', 'localhost', 'LOCALHOST.', 'other.test'],
])('refuses loopback spelt %s', async (host) => {
  const { port, requests } = await serve(hello);
  await expect(get(`http://${host}:${port}/`)).rejects.toThrow('network.private');
  expect(requests).toEqual([]);
});

test.for([
  ['data:text/plain,hello', 'Only http and https'],
  ['file:///missing', 'Only http and https'],
  ['site.test/page', 'not a URL'],
])('refuses %s', async ([url, message]) => {
  await expect(get(url)).rejects.toThrow(message);
});

test('refuses a URL with credentials', async () => {
  const { port } = await serve(hello);
  await expect(get(`http://user:word@site.test:${port}/`)).rejects.toThrow('password');
});

test('does not even look up a name outside network.allow', async () => {
  const { port } = await serve(hello);
  const resolver = vi.fn(async () => ['127.0.0.1']);
  const network = { allow: ['*.example.test'], private: ['*'] };
  await expect(get(`http://site.test:${port}/`, { network, resolver })).rejects.toThrow('network.allow');
  expect(resolver).not.toHaveBeenCalled();
});

test('connects to the address that it checked, whatever DNS says next', async () => {
  const allowed = await serve(hello);
  const forbidden = await serve(hello, { host: '127.0.0.2', port: allowed.port });
  const answers = [['127.0.0.1'], ['127.0.0.2'], ['127.0.0.1', '127.0.0.2']];
  const options = { network: { private: ['127.0.0.1'] }, resolver: async () => answers.shift() };
  const url = `http://changing.test:${allowed.port}/`;

  expect(String((await get(url, options)).body)).toBe('hello');
  await expect(get(url, options)).rejects.toThrow('network.private');
  await expect(get(url, options)).rejects.toThrow('network.private');
  expect([allowed.requests.length, forbidden.requests.length]).toEqual([1, 0]);
});

test('follows a redirect, and applies the policy to it', async () => {
  const target = await serve(hello);
  const via = async (location, options) =>
    get(`http://site.test:${(await serve(redirectTo(location))).port}/`, options);
  const refuse = () => {
    throw new Error('declined');
  };

  await expect(via(target.url)).rejects.toThrow('network.private');
  await expect(via('file:///missing')).rejects.toThrow('Only http and https');
  await expect(via('/again')).rejects.toThrow('redirects more than');
  await expect(via(`//site.test:${target.port}/`, { onRedirect: refuse })).rejects.toThrow('declined');
  expect(target.requests).toEqual([]);
  expect(await via(`//site.test:${target.port}/end`)).toMatchObject({ url: `http://site.test:${target.port}/end` });
});

test.for([
  ['identity', (data) => data],
  ['gzip', zlib.gzipSync],
  ['br', zlib.brotliCompressSync],
])('cuts a long body sent as %s', async ([encoding, encode]) => {
  const body = encode(Buffer.alloc(1_000_000, 'a'));
  const { port } = await serve((_request, response) => response.setHeader('content-encoding', encoding).end(body));
  const page = await get(`http://site.test:${port}/`);
  expect([String(page.body), page.truncated]).toEqual(['a'.repeat(1000), true]);
});

test('gives up on a silent server, a stalled body and a stalled lookup', async () => {
  const { port } = await serve((request, response) => request.url === '/body' && response.write('start'));
  const stalled = { timeout: 0.2, resolver: () => new Promise(() => {}) };
  await expect(get(`http://site.test:${port}/`, { timeout: 0.2 })).rejects.toThrow('within 0.2 s');
  await expect(get(`http://site.test:${port}/body`, { timeout: 0.2 })).rejects.toThrow('within 0.2 s');
  await expect(get(`http://site.test:${port}/`, stalled)).rejects.toThrow('within 0.2 s');
});

test('does not take half a body for a whole one', async () => {
  const { port } = await serve((_request, response) => response.write('half', () => response.destroy()));
  await expect(get(`http://site.test:${port}/`)).rejects.toThrow();
});

test('leaves a name that it cannot resolve to the upstream proxy, unless the name is a local one', async () => {
  const upstream = await serve(hello);
  const options = { env: { HTTP_PROXY: upstream.url }, resolver: () => Promise.reject(new Error('no DNS')) };
  expect(String((await get('http://public.test/page', options)).body)).toBe('hello');
  await expect(get('http://intranet/', options)).rejects.toThrow('network.private');
  await expect(get('http://service.internal/', options)).rejects.toThrow('network.private');
  await expect(get('http://public.test/', { env: options.env })).rejects.toThrow('network.private');
  expect(upstream.requests.map(({ url }) => url)).toEqual(['http://public.test/page']);
});

test('checks the certificate, directly and through an upstream tunnel', async (context) => {
  need(context, 'openssl');
  const cwd = scratch();
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=site.test';
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const site = https.createServer({ key: read(cwd, 'key'), cert: read(cwd, 'cert') }, hello);
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const { port } = site.address();
  const upstream = await serve(hello);
  const tunnels = [];
  upstream.server.on('connect', ({ url }, client) => {
    tunnels.push(url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = net.connect(port, '127.0.0.1').on('error', () => {});
    client
      .on('error', () => {})
      .pipe(onward)
      .pipe(client);
  });

  await expect(get(`https://site.test:${port}/`)).rejects.toThrow(/self.signed/);
  await expect(get(`https://site.test:${port}/`, { env: { HTTPS_PROXY: upstream.url } })).rejects.toThrow(
    /self.signed/,
  );
  expect(tunnels).toEqual([`site.test:${port}`]);
});
