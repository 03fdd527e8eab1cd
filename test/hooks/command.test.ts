import { describe, expect, test, vi } from 'vitest';
import { CALL, jsonLines, startSession } from './session.ts';

test('a command gets the event as data, and only the secrets that it asks for', async () => {
  const hook = { command: 'cat > stdin; env > variables', env: ['ASKED'] };
  const run = startSession({ post_tool_use: [hook] }, { env: { ASKED: 'yes', OTHER: 'no' } });
  run.result({ ok: false, outcome: 'exit 1', preview: '$(touch injected)\0' });
  await run.idle();

  expect(JSON.parse(run.file('stdin'))).toMatchObject({ event: 'post_tool_use', task: 'fix', subject: 'npm test' });
  expect(run.file('variables').split('\n')).toEqual(
    expect.arrayContaining([
      'RUNNER_SESSION_ID=s1',
      'RUNNER_EVENT_TYPE=post_tool_use',
      'RUNNER_TOOL_ID=shell_exec',
      'RUNNER_OPERATION=set',
      'RUNNER_TOOL_RESULT=$(touch injected)',
      'RUNNER_ERROR=exit 1',
      'ASKED=yes',
    ]),
  );
  expect(run.file('variables')).not.toContain('OTHER');
  expect(run.file('injected')).toBeUndefined();
});

test('its PATH has no folder that the agent could fill', async () => {
  const env = { PATH: `.:/project/node_modules/.bin:${process.env.PATH}` };
  const run = startSession({ on_session_start: [{ command: 'echo "$PATH" > log' }] }, { env });
  await run.idle();
  expect(run.file('log')).toMatch(/^\/(?!.*node_modules)/);
});

test("a matcher knows the tools' other names", async () => {
  const run = startSession({ post_tool_use: [{ command: 'cat >> log', matcher: 'aider_shell_tool' }] });
  run.result({ tool_id: 'read_file' });
  run.result();
  await run.end();
  expect(jsonLines(run.file('log'))).toMatchObject([{ tool_id: 'shell_exec' }]);
});

test('commands run in the order in which they are declared', async () => {
  const run = startSession({
    on_session_start: [{ command: 'sleep 0.2; echo a >> log' }, { command: 'echo b >> log' }],
  });
  await run.idle();
  expect(run.file('log')).toBe('a\nb\n');
});

test('a failing command warns once and refuses nothing', async () => {
  const run = startSession({ pre_tool_use: [{ command: 'echo broken >&2; exit 3' }] });
  expect([await run.beforeTool(CALL), await run.beforeTool(CALL)]).toEqual([undefined, undefined]);
  expect(await run.end()).toEqual([]);
  expect(run.of('warning')).toMatchObject([{ message: expect.stringContaining('exit 3: broken') }]);
  expect(run.of('hook_delivery')).toMatchObject(Array(2).fill({ kind: 'command', delivered: false }));
});

test('the run never waits for an on_event command', async () => {
  const run = startSession({ on_event: [{ command: 'echo $RUNNER_EVENT_TYPE > log; sleep 600', timeout: 600 }] });
  await run.idle();
  await vi.waitFor(() => expect(run.file('log')).toBe('session_start\n'), 60_000);
  await run.end({}, 0);
  expect(run.of('hook_delivery')).toMatchObject(Array(2).fill({ error: 'the run ended first' }));
});

test("an on_session_end command has its own timeout, not the webhooks' deadline", async () => {
  const run = startSession({ on_session_end: [{ command: 'sleep 0.3; echo done > log' }] });
  await run.end({}, 0);
  expect(run.file('log')).toBe('done\n');
});

test('a cancellation ends a running command, and on_session_end still fires', async () => {
  const cancel = new AbortController();
  const hooks = {
    on_session_start: [{ command: 'touch started; sleep 600', timeout: 600 }],
    on_session_end: [{ command: 'echo $RUNNER_ERROR > log; sleep 600', timeout: 600 }],
  };
  const run = startSession(hooks, { signal: cancel.signal });
  await vi.waitFor(() => expect(run.file('started')).toBe(''), 60_000);
  cancel.abort();
  await run.idle();
  await run.end({ status: 'cancelled', summary: 'Stopped.' });
  expect(run.file('log')).toBe('Stopped.\n');
});

describe('a blocking command', () => {
  test.each([
    [{ command: 'true' }, undefined],
    [{ command: 'false', matcher: 'write_file' }, undefined],
    [{ command: 'echo Frozen. >&2; exit 2' }, 'A hook refused this call: Frozen.'],
    [{ command: 'false' }, 'A hook refused this call: exit 1'],
    [{ command: 'echo $KEY; false', env: ['KEY'] }, 'A hook refused this call: [REDACTED]'],
    [{ command: './missing.sh' }, expect.stringContaining('failed: exit 127')],
    [{ command: 'sleep 600', timeout: 0.1 }, expect.stringContaining('did not end within 0.1 s')],
  ])('is obeyed, and fails closed: %j', async (hook, veto) => {
    const options = { env: { KEY: 'planted-secret' }, secrets: ['planted-secret'] };
    const run = startSession({ pre_tool_use: [{ ...hook, blocking: true }] }, options);
    expect(await run.beforeTool(CALL)).toEqual(veto);
  });

  test('need not read a large input', async () => {
    const run = startSession({ pre_tool_use: [{ command: 'true', blocking: true }] });
    expect(await run.beforeTool({ ...CALL, input: { content: 'x'.repeat(2_000_000) } })).toBeUndefined();
  });
});
