import { spawnSync } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { openMcpServers } from '../../src/mcp/client.ts';
import { specOf } from '../../src/tools/spec.ts';
import { converse } from '../model/setup.ts';
import { need } from '../support/programs.ts';
import { read, scratch } from '../support/scratch.ts';
import { serve } from '../tools/serve.ts';
import { AWKWARD, listing, overHttp, overSse, reference } from './servers.ts';

const DEFAULTS = { read_only: [], trust_annotations: false, optional: false, timeout: 60 };
const env = { PATH: process.env.PATH, TOKEN: 'token', OTHER: 'other' };

async function open(server, more = {}) {
  const events = [];
  const options = { env, cwd: scratch(), emit: (event) => events.push(event), ...more };
  const toolset = await openMcpServers({ s: { ...DEFAULTS, ...server } }, options);
  onTestFinished(toolset.close);
  const tool = (name) => toolset.tools.find((each) => each.name.startsWith(`mcp__s__${name}`));
  const call = (name, input = {}, signal = new AbortController().signal) => tool(name).run(input, { signal });
  const readOnly = (name) => tool(name).effects({})[0].readOnly;
  return { ...toolset, events, call, readOnly };
}

const alive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

describe.each([
  ['stdio', (program) => program],
  ['Streamable HTTP', overHttp],
])('on %s', (_, reach) => {
  test('server-everything', async () => {
    const { tools, call, readOnly } = await open({
      ...(await reach(reference('server-everything'))),
      read_only: ['get-s*'],
    });
    expect(await call('echo', { message: 'héllo' })).toMatchObject({ text: 'Echo: héllo', error: false });
    expect(await call('get-sum', { a: 'one' })).toMatchObject({ error: true });
    expect((await call('get-tiny-image')).text).toMatch(/\[Content of type image\/png/);
    expect((await call('get-resource-links', { count: 1 })).text).toMatch(/demo:\/\//);
    expect((await call('get-structured-content', { location: 'Chicago' })).text).toMatch(/temperature/);
    expect([readOnly('get-sum'), readOnly('echo')]).toEqual([true, false]);
    for (const { name, parameters } of tools.map(specOf)) {
      expect(name).toMatch(/^[\w-]{1,64}$/);
      expect(parameters).not.toHaveProperty('$schema');
    }
  });

  test('server-filesystem, with its annotations trusted', async () => {
    const root = scratch();
    const { call, readOnly } = await open({
      ...(await reach(reference('server-filesystem', root))),
      trust_annotations: true,
    });
    await call('write_file', { path: `${root}/a`, content: 'written' });
    expect(read(root, 'a')).toBe('written');
    expect((await call('read_text_file', { path: `${root}/a` })).text).toBe('written');
    expect([readOnly('read_text_file'), readOnly('write_file')]).toEqual([true, false]);
  });
});

test('a server gets only the environment that the task names', async () => {
  const { call } = await open({ ...reference('server-everything'), env: { KEY: 'is ${TOKEN}' } });
  expect(JSON.parse((await call('get-env')).text)).toEqual({ PATH: env.PATH, KEY: 'is token' });
});

test('HTTP sends the headers, starts again when the session is lost, and ends the session', async () => {
  const server = await overHttp(reference('server-everything'));
  const { call, close } = await open({ ...server, headers: { authorization: 'Bearer ${TOKEN}' } });
  server.forget();
  expect((await call('echo', { message: 'again' })).text).toBe('Echo: again');
  await close();
  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer token']));
  await expect.poll(() => server.requests.map(({ method }) => method)).toContain('DELETE');
});

test('pages are gathered, names mapped and results bounded', async () => {
  const { tools, call } = await open(AWKWARD);
  expect(tools.map(({ name }) => name).slice(0, 4)).toEqual([
    expect.stringMatching(/^mcp__s__n{47}_\w{8}$/),
    'mcp__s__pids',
    expect.stringMatching(/^mcp__s__a_b_\w{8}$/),
    'mcp__s__a_b',
  ]);
  expect((await call('a_b_')).text).toBe('dot');
  expect((await tools[3].run({}, {})).text).toMatch(/^x{29999}…$/);
});

test('neither a stubborn server nor its child outlives close', async (context) => {
  need(context, 'ps');
  const { call, close } = await open(AWKWARD);
  const pids = (await call('pids')).text.split(' ');
  expect(pids.map(alive)).toEqual([true, true]);
  await close();
  await expect.poll(() => pids.map(alive)).toEqual([false, false]);
});

test('a call ends at a cancellation, and when the server dies', async () => {
  const { call } = await open(AWKWARD);
  await expect(call('hang', {}, AbortSignal.timeout(50))).rejects.toThrow(/aborted/);
  await expect(call('crash')).rejects.toThrow(/Connection closed.*out of luck/s);
  await expect(call('pids')).rejects.toThrow(/Not connected/);
});

test.each([
  ['exits', { command: 'bash', args: ['-c', 'echo no database >&2; exit 1'], env: {} }, /Its stderr:.*no database/s],
  ['is not installed', { command: 'no-such-server', args: [], env: {} }, /ENOENT/],
  ['never answers', { command: 'sleep', args: ['600'], env: {}, timeout: 0.1 }, /timed out/],
])('a server that %s fails the run, unless it is optional', async (_, server, message) => {
  await expect(open(server)).rejects.toMatchObject({
    outcome: { status: 'failed', reason: 'mcp', summary: expect.stringMatching(message) },
  });
  const { tools, events } = await open({ ...server, optional: true });
  expect([tools, events]).toEqual([[], [{ type: 'warning', message: expect.stringMatching(message) }]]);
});

test('an HTTP server that refuses or stalls fails the run, and an unset variable makes it invalid', async () => {
  const refusing = await serve((_, response) => response.writeHead(401).end('bad token'));
  const stalling = await serve(() => {});
  await expect(open({ url: refusing.url, headers: {} })).rejects.toThrow(/did not start.*bad token/);
  await expect(open({ url: stalling.url, headers: {}, timeout: 0.1 })).rejects.toThrow(/timed out/);
  await expect(open({ type: 'sse', url: stalling.url, headers: {}, timeout: 0.1 })).rejects.toThrow(/timed out/);
  await expect(open({ url: '${UNSET}', headers: {} })).rejects.toMatchObject({ outcome: { status: 'invalid' } });
});

test('odd tools are adapted or left out, and Anthropic accepts the rest', async () => {
  const by = (name, kind) => ({
    type: 'object',
    properties: { kind: { const: kind }, [name]: { type: 'string' } },
    required: ['kind', name],
  });
  const { tools, events, call } = await open(
    listing([
      { name: 'either', inputSchema: { oneOf: [by('id', 1), { $ref: '#/$defs/url' }], $defs: { url: by('url', 2) } } },
      { name: 'both', inputSchema: { type: 'object', allOf: [by('id', 1), by('url', 1)] } },
      { name: 'list', description: null, inputSchema: {}, outputSchema: { type: 'array' } },
      { name: 'bare', outputSchema: { properties: {} } },
      { name: 'text', inputSchema: { type: 'string' } },
      { inputSchema: {} },
    ]),
  );
  const specs = tools.map(specOf);
  expect(specs.map(({ name }) => name.slice(8))).toEqual(['either', 'both', 'list', 'bare']);
  expect(specs[0].parameters).toMatchObject({
    description: 'Give one of these sets of fields: (kind, id) or (kind, url).',
    properties: { kind: { anyOf: [{ const: 1 }, { const: 2 }] }, id: { type: 'string' }, url: { type: 'string' } },
    required: ['kind'],
  });
  expect(specs[1].parameters.required).toEqual(['kind', 'id', 'url']);
  expect(events.map(({ message }) => message)).toEqual([
    expect.stringMatching(/no name/),
    expect.stringMatching(/mcp__s__text is left out/),
  ]);
  expect(JSON.parse((await call('list')).text)).toHaveLength(2);

  const { step, requests } = await converse({ provider: 'anthropic' }, [{ text: 'Hi' }]);
  await step({ tools: specs });
  expect(requests).toMatchObject([{ tools: specs.map(({ name }) => name) }]);
});

test("a server pasted from .mcp.json gets its arguments filled in, and the job's proxy and CA", async () => {
  const { command, args } = listing(
    [{ name: 'show' }],
    'key=${TOKEN}',
    '${LEVEL:-info}',
    '-c',
    '${TOKEN} ${own} ${KEY}',
  );
  const pasted = { type: 'stdio', command, args, env: { KEY: '${OTHER}' } };
  const cwd = scratch({ 'task.json': { prompt: 'Go.', model: 'ollama/m', mcp_servers: { s: pasted } } });
  const { task } = await loadConfig({ task: 'task.json', cwd, env });
  const network = { https_proxy: 'http://127.0.0.1:1', NO_PROXY: 'localhost', SSL_CERT_FILE: '/ca.pem' };
  const { call } = await open(task.mcp_servers.s, { env: { ...env, ...network } });
  expect(JSON.parse((await call('show')).text)).toEqual([
    ['key=token', 'info', '-c', 'token ${own} ${KEY}'],
    { PATH: env.PATH, KEY: 'other', ...network },
  ]);
  await expect(open({ command: 'true', args: ['-e', 'KEY=${UNSET}'], env: {} })).rejects.toThrow(/UNSET is not set/);
  await expect(open(listing([], '${UNSET}'))).rejects.toThrow(/UNSET is not set/);
});

test('the older HTTP transport works', async () => {
  const { call } = await open(await overSse(listing([{ name: 'show' }], 'word')));
  expect((await call('show')).text).toContain('["word"]');
});
