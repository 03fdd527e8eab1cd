import fs from 'node:fs';
import { expect, test } from 'vitest';
import { call, finish, submit } from '../support/cli.ts';
import { stage } from '../support/library.ts';
import { read, repository, scratch } from '../support/scratch.ts';
import { reference } from './servers.ts';

function project(server, script, policy = {}) {
  const task = { prompt: 'Write', model: 'replay/script.json', policy: 'policy.yaml', mcp_servers: { fs: server } };
  return repository({ 'task.yaml': task, 'script.json': script, 'policy.yaml': policy });
}

const denied = (result) => result.denied.map(({ tool_id }) => tool_id);

test('plan mode runs only the read-only tools, and act only those others that the plan lists', async () => {
  const outside = scratch({ a: 'a' });
  const write = call('mcp__fs__write_file', { path: `${outside}/b`, content: 'b' });
  const root = project(
    { ...reference('server-filesystem', outside), read_only: ['read_*'] },
    {
      plan: [
        call('mcp__fs__read_text_file', { path: `${outside}/a` }),
        write,
        submit({ tools: ['mcp__fs__write_file'] }),
      ],
      act: [call('mcp__fs__create_directory', { path: `${outside}/c` }), write, finish()],
    },
  );
  const planned = await stage(root, 'plan');
  expect([denied(planned), fs.readdirSync(outside)]).toEqual([['mcp__fs__write_file'], ['a']]);
  await stage(root, 'approve', [planned.plan_id]);
  const acted = await stage(root, 'act');
  expect([denied(acted), fs.readdirSync(outside)]).toEqual([['mcp__fs__create_directory'], ['a', 'b']]);
});

test('plan_mode.mcp: all lets plan mode run any of them', async () => {
  const outside = scratch();
  const plan = [call('mcp__fs__write_file', { path: `${outside}/b`, content: 'b' }), finish()];
  await stage(project(reference('server-filesystem', outside), { plan }, { plan_mode: { mcp: 'all' } }), 'plan');
  expect(read(outside, 'b')).toBe('b');
});

test('a server that does not start fails the run before any model call', async () => {
  const server = { command: process.execPath, args: ['-e', 'throw "no database"'] };
  expect(await stage(project(server, { plan: [finish()] }), 'plan')).toMatchObject({
    code: 1,
    reason: 'mcp',
    summary: expect.stringContaining('no database'),
    usage: { requests: 0 },
  });
});
