import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { serve } from '../tools/serve.ts';

const PACKAGES = path.resolve(import.meta.dirname, '../../node_modules/@modelcontextprotocol');

/** One of the protocol's own servers, on stdio. */
export const reference = (name, ...args) => ({
  command: process.execPath,
  args: [path.join(PACKAGES, name, 'dist/index.js'), ...args],
  env: {},
});

/** Puts a stdio server behind Streamable HTTP on loopback, one process a session. */
export async function overHttp(program) {
  const sessions = new Map();
  const children = [];
  const { url, requests } = await serve(async ({ headers, json }, response, request) => {
    const id = headers['mcp-session-id'];
    const session = id ? sessions.get(id) : await startSession(program, sessions, children);
    if (session) await session.handleRequest(request, response, json);
    else response.writeHead(404).end();
  });
  onTestFinished(() => Promise.all(children.map((child) => child.close())));
  return { url, headers: {}, requests, forget: () => sessions.clear() };
}

async function startSession(program, sessions, children) {
  const id = randomUUID();
  const outer = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
  const inner = new StdioClientTransport({ ...program, stderr: 'ignore' });
  outer.onmessage = (message) => inner.send(message).catch(() => {});
  inner.onmessage = (message) => outer.send(message).catch(() => {});
  await inner.start();
  children.push(inner);
  sessions.set(id, outer);
  return outer;
}

/** A server with bad manners: it pages, logs to stdout, floods stderr, has a child, and will not leave. */
export const AWKWARD = {
  command: process.execPath,
  env: {},
  args: [
    '-e',
    `const child = require('child_process').spawn('sleep', ['600'], { stdio: 'inherit' });
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
    const tool = (name) => ({ name, inputSchema: { type: 'object' } });
    const text = (text) => ({ content: [{ type: 'text', text }] });
    const calls = {
      pids: () => text(process.pid + ' ' + child.pid),
      'a.b': () => text('dot'),
      a_b: () => text('x'.repeat(100000)),
      hang: () => undefined,
      crash: () => { process.stderr.write('\\nout of luck', () => process.exit(1)); },
    };
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      console.log('not JSON');
      process.stderr.write('noise '.repeat(30000));
      const result = {
        initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } }),
        'tools/list': () => (params.cursor ? { tools: Object.keys(calls).map(tool) } : { tools: [tool('n'.repeat(128))], nextCursor: '2' }),
        'tools/call': () => calls[params.name](),
      }[method]?.();
      if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });`,
  ],
};

/** A server that lists `tools` as they are given. A call returns its arguments and environment, as a list. */
export const listing = (tools, ...args) => ({
  command: process.execPath,
  env: {},
  args: [
    '-e',
    `require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
        'tools/list': { tools: ${JSON.stringify(tools)} },
        'tools/call': { content: [], structuredContent: [process.argv.slice(1), process.env] },
      }[method];
      if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });`,
    ...args,
  ],
});

/** Puts a stdio server behind the older HTTP transport, for one session. */
export async function overSse(program) {
  const inner = new StdioClientTransport({ ...program, stderr: 'ignore' });
  let outer = {};
  const { url } = await serve(async ({ method, json }, response, request) => {
    if (method === 'POST') return outer.handlePostMessage(request, response, json);
    outer = new SSEServerTransport('/messages', response);
    outer.onmessage = (message) => inner.send(message);
    inner.onmessage = (message) => outer.send(message);
    await inner.start();
    await outer.start();
  });
  onTestFinished(() => inner.close());
  return { type: 'sse', url, headers: {} };
}
