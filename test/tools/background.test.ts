import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { repository } from '../support/scratch.ts';
import { toolbox } from './toolbox.ts';

const options = { task: { tools: ['background'] }, policy: { approval_mode: 'allow' } };

const FILES = {
  'server.cjs': `const server = require('http').createServer((_, response) => response.end('pong'))
    .listen(0, '127.0.0.1', () => console.log('port', server.address().port, 'ready'));`,
  'client.cjs': `fetch('http://127.0.0.1:' + process.argv[2]).then((r) => r.text()).then(console.log, () => console.log('down'));`,
};

test.for(['none', 'bubblewrap'])(
  'a later command reaches a server until it is stopped (sandbox: %s)',
  async (level, context) => {
    if (level !== 'none') need(context, 'bwrap');
    const { call, text } = await toolbox(repository(FILES), { ...options, level });
    expect(await text('start_background_task', { command: 'node server.cjs' })).toBe('Started background task 1.');
    const [, port] = (await text('wait_background_task', { id: 1, until: 'ready' })).match(/port (\d+)/);
    expect(await text('shell_exec', { command: `node client.cjs ${port}` })).toMatch(/^pong/);
    expect(await text('read_background_task', { id: '1' })).toMatch(/No new output.*Still running/s);
    expect(await call('stop_background_task', { id: 1 })).toMatchObject({ outcome: 'stopped', error: false });
    expect(await text('shell_exec', { command: `node client.cjs ${port}` })).toMatch(/^down/);
  },
);

test('waiting ends with the task, or at the timeout', async () => {
  const { call } = await toolbox(repository(), options);
  await call('start_background_task', { command: 'echo a; sleep 0.2; printf b; exit 2' });
  await call('start_background_task', { command: 'sleep 600' });
  expect(await call('wait_background_task', { id: 1 })).toMatchObject({ text: 'a\nb\n[exit code 2]', error: true });
  expect(await call('wait_background_task', { id: 2, timeout: 0.1 })).toMatchObject({ outcome: 'running' });
  expect((await call('wait_background_task', { id: 3 })).text).toMatch(/no background task 3/);
});

test('only eight run at once, and all end with the toolset', async () => {
  const { text, close } = await toolbox(repository(), options);
  for (let n = 0; n < 8; n++) await text('start_background_task', { command: 'sleep 600' });
  expect(await text('start_background_task', { command: 'sleep 600' })).toMatch(/Stop one first/);
  await close();
  for (let id = 1; id <= 8; id++) expect(await text('read_background_task', { id })).toMatch(/exit code/);
});

test('plan mode starts nothing, not even a read', async () => {
  const { call } = await toolbox(repository(), { ...options, mode: 'plan' });
  expect(await call('start_background_task', { command: 'ls' })).toMatchObject({ refused: true });
});
