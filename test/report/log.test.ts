import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { progressLog } from '../../src/report/log.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const STEP = { kind: 'verify', command: 'npm test' };
const END = { type: 'session_end', status: 'succeeded', usage: { requests: 0 }, duration_ms: 1 };
const checked = (output) => ({ type: 'check', ...STEP, exit_code: 1, output, duration_ms: 45_000 });

/** Each step is an event, or the seconds that pass. */
function logOf(env, ...steps) {
  const lines = [];
  const log = progressLog(env, (line) => lines.push(line));
  for (const step of [{ type: 'session_start', stage: 'act', task: 'fix' }, ...steps]) {
    if (typeof step === 'number') vi.advanceTimersByTime(step * 1000);
    else log({ ...step, ts: new Date().toISOString() });
  }
  return lines.slice(1);
}

test('a long step shows that it is alive, and a short one or an ended run says nothing more', () => {
  const start = { type: 'step_start', ...STEP };
  expect(logOf({}, start, 45, checked('no'), start, 9, checked('no'), 30, END, 600)).toEqual([
    '  … still running: verify: npm test (10.0s)',
    '  … still running: verify: npm test (40.0s)',
    '✗ verify: npm test → exit 1 (45.0s)',
    '✗ verify: npm test → exit 1 (45.0s)',
    '  … still running: 1m 24s since the start',
    'Ended succeeded after 1ms',
  ]);
});

test("GitHub folds a check's output, which cannot end the group, and shows its result", () => {
  expect(logOf({ GITHUB_ACTIONS: 'true' }, { type: 'step_start', ...STEP }, checked('a\n::endgroup::\n'))).toEqual([
    '::group::verify: npm test',
    '  a\n  : :endgroup::',
    '::endgroup::',
    '✗ verify: npm test → exit 1 (45.0s)',
  ]);
});

test("GitLab folds an outside agent's steps, up to whatever follows them", () => {
  const agent = { type: 'step_start', kind: 'agent', command: 'claude' };
  expect(logOf({ GITLAB_CI: 'true' }, agent, { type: 'model_request', text: 'Looking' }, 10, END)).toEqual([
    '\x1b[0Ksection_start:0:runner_1[collapsed=true]\r\x1b[0Kagent: claude',
    '  model: Looking',
    '  … still running: agent: claude (10.0s)',
    '\x1b[0Ksection_end:10:runner_1\r\x1b[0K',
    'Ended succeeded after 1ms',
  ]);
});
