import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { expect, test } from 'vitest';
import { SAY } from '../../src/agent/prompts.ts';
import { runner, startRunner, submit } from '../support/cli.ts';
import { planAndApprove, stage } from '../support/library.ts';
import { read, repository, writeFiles } from '../support/scratch.ts';

/** The SDK's client on the built command. Its stream transport is the same both ways, and leaves us the exit code. */
async function connect(root, args = [], env = {}) {
  const started = startRunner(root, ['mcp', ...args], env);
  const { child } = started;
  const client = new Client({ name: 'test', version: '1' });
  const bytes = new PassThrough();
  child.stdout.pipe(bytes);
  child.on('close', () => client.close());
  await client.connect(new StdioServerTransport(bytes, child.stdin));
  const call = async (name, input, options) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { text: content[0].text, error: isError };
  };
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  const leave = () => child.stdin.end() && started.done;
  return { ...started, client, call, names, leave };
}

const resultIn = (root, task) => JSON.parse(read(root, `.runner/${task}/result.json`));

function project(task = {}) {
  return repository({
    'a.txt': 'broken\n',
    'task.yaml': { prompt: 'Fix a.txt', model: 'replay/script.json', verify: ['grep -q fixed a.txt'], ...task },
    'script.json': { plan: [submit({ paths: ['a.txt'] })], act: [] },
  });
}

test('with no policy it only reads, redacts, and leaves a sealed trail', async () => {
  const root = repository({ 'a.txt': 'key 0123-4567-89ab\n', '.env': 'x' });
  const { call, names, leave } = await connect(root, [], { API_TOKEN: '0123-4567-89ab' });
  expect(await names()).toEqual(['read_file', 'list_directory', 'glob_search', 'grep_search', 'shell_exec']);
  expect(await call('read_file', { path: 'a.txt' })).toEqual({ text: 'key [REDACTED]', error: false });
  expect((await call('shell_exec', { command: 'ls' })).text).toMatch(/^a\.txt/);
  expect(await call('read_file', { path: '.env' })).toMatchObject({ error: true });
  expect(await call('write_file', { path: 'b', content: '' })).toMatchObject({ error: true });
  expect(await call('shell_exec', { command: 'touch b' })).toMatchObject({ error: true });
  expect(await call('read_file', {})).toMatchObject({ error: true });

  const { code, stdout } = await leave();
  expect(code).toBe(0);
  for (const line of stdout.trim().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0');
  expect(fs.existsSync(path.join(root, 'b'))).toBe(false);
  expect(resultIn(root, 'mcp').denied).toHaveLength(3);
  expect((await runner(root, ['audit', 'verify', '.runner/mcp/audit.jsonl'])).code).toBe(0);
});

test('a policy allows what it allows by itself, and never a write to itself or to .git', async () => {
  const root = repository({ 'policy.yaml': { confirm: { write: false } } });
  const { call, leave } = await connect(root, ['--policy', 'policy.yaml']);
  expect(await call('write_file', { path: 'b', content: 'b' })).toMatchObject({ error: false });
  await call('read_file', { path: 'policy.yaml' });
  for (const name of ['policy.yaml', '.git/note', '.runner/mcp/note']) {
    expect((await call('write_file', { path: name, content: '' })).text).toMatch(/^Declined/);
  }
  expect((await call('shell_exec', { command: 'node -e 1' })).text).toMatch(/^Declined/);
  await leave();
  expect(read(root, 'b')).toBe('b');
});

test('an approved plan is claimed once, bounds the client, and is verified', async () => {
  const root = project();
  await planAndApprove(root);
  const { client, call, done } = await connect(root, ['task.yaml']);
  expect(client.getInstructions()).toContain('Fix it');
  expect(await call('write_file', { path: 'b.txt', content: '' })).toMatchObject({ error: true });
  await call('read_file', { path: 'a.txt' });
  await call('write_file', { path: 'a.txt', content: 'better\n' });
  expect((await call('finish', { summary: 'Done' })).text).toMatch(/exited 1/);
  await call('write_file', { path: 'a.txt', content: 'fixed\n' });
  expect(await call('finish', { summary: 'Done' })).toMatchObject({ error: false });
  expect((await done).code).toBe(0);
  expect(resultIn(root, 'task')).toMatchObject({ status: 'succeeded', changed: ['a.txt'] });
  expect(await stage(root, 'act')).toMatchObject({ status: 'not_approved', reason: 'used' });
  expect(await (await connect(root, ['task.yaml'])).names()).not.toContain('write_file');
});

/** Makes the calls one after another under an approved plan, and gives each answer and the result. */
async function actWith(calls, task) {
  const root = project(task);
  await planAndApprove(root);
  const { call, done } = await connect(root, ['task.yaml']);
  const answers = [];
  for (const [name, input] of calls) answers.push((await call(name, input)).text);
  await done;
  return { answers, result: resultIn(root, 'task') };
}

test('a client has as many calls as the budget gives our own loop', async () => {
  const searches = [...'abcde'].map((pattern) => ['grep_search', { pattern }]);
  const { answers, result } = await actWith(searches, { limits: { iterations: 2, tool_calls_per_iteration: 2 } });
  expect(answers.map((text) => text.includes('limits.iterations'))).toEqual([false, false, false, false, true]);
  expect(result).toMatchObject({ status: 'failed', reason: 'limit' });
});

test('a client that repeats itself is warned, and then stopped', async () => {
  const { answers, result } = await actWith(Array(5).fill(['read_file', { path: 'a.txt' }]));
  expect(answers[2]).toContain(SAY.loop);
  expect(result).toMatchObject({ status: 'failed', reason: 'stuck' });
});

test('a client gets a failed check back twice, and then the act fails', async () => {
  const { answers, result } = await actWith([...'123'].map((summary) => ['finish', { summary }]));
  expect(answers.map((text) => text.includes(SAY.fixChecks))).toEqual([true, true, false]);
  expect(result).toMatchObject({ status: 'failed', reason: 'verify' });
});

test('leaving without finish is no success', async () => {
  const root = project();
  await planAndApprove(root);
  expect((await (await connect(root, ['task.yaml'])).leave()).code).toBe(1);
  expect(resultIn(root, 'task')).toMatchObject({ status: 'failed', reason: 'incomplete' });
});

test('a plan that is unapproved or stale allows nothing', async () => {
  const root = project();
  const { plan_id } = await stage(root, 'plan');
  const unapproved = await connect(root, ['task.yaml']);
  expect(await unapproved.names()).not.toContain('write_file');
  expect((await unapproved.leave()).stderr).toMatch(/no approval/);

  await stage(root, 'approve', [plan_id]);
  writeFiles(root, { 'a.txt': 'changed\n' });
  const stale = await connect(root, ['task.yaml']);
  expect(await stale.names()).not.toContain('write_file');
  expect((await stale.leave()).stderr).toMatch(/stale/);
  expect(await runner(root, ['mcp', 'task.yaml', '--plan-file', '.runner/task/plan.json'])).toMatchObject({
    code: 3,
    stdout: '',
  });
});

test('a cancelled call ends its command, and SIGTERM ends the server', async () => {
  const root = repository();
  const { call, child, done } = await connect(root, ['--policy', 'trusted']);
  const cancel = new AbortController();
  const slow = call('shell_exec', { command: 'touch started; sleep 600', timeout: 600 }, { signal: cancel.signal });
  await expect.poll(() => fs.existsSync(path.join(root, 'started')), { timeout: 60_000 }).toBe(true);
  cancel.abort();
  await expect(slow).rejects.toThrow();
  expect(await call('list_directory', {})).toMatchObject({ error: false });
  child.kill('SIGTERM');
  expect((await done).code).toBe(143);
});

test('requests piped in are answered after the input ends', async () => {
  const { child, done } = startRunner(repository({ a: 'a' }), ['mcp']);
  const params = { name: 'shell_exec', arguments: { command: 'ls' } };
  child.stdin.end(`not JSON\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
  expect(JSON.parse((await done).stdout).result.content[0].text).toBe('a\n[exit code 0]');
});
