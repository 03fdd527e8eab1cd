import { NO_USAGE } from '../../src/core/usage.ts';

export const PLAN_ID = '0123456789abcdef0123456789abcdef';
export const USAGE = { ...NO_USAGE, requests: 1, input_tokens: 12_000, output_tokens: 340, cost_usd: 0.0412 };
export const HOSTILE = '\x1b[2J\n::error::a ##[error]b <img src=x> @someone [c](http://example.com) | ``` </details>';

const RED = { command: 'npm test', exit_code: 1, output: 'expected 3, got 2' };
const GREEN = { command: 'npm test', exit_code: 0, output: '4 passed' };
const DENIAL = { tool_id: 'shell_exec', subject: 'npm publish', rule: 'rules[0]', reason: 'Releases are manual' };

export const request = (usage = USAGE) => ({ type: 'model_request', iteration: 1, usage, duration_ms: 900, text: '' });

export function call(tool_id, subject, outcome) {
  const about = { call_id: 'c', tool_id, operation: 'set', subject };
  return [
    { type: 'tool_call', ...about, decision: 'allow', rule: 'plan', reason: '' },
    { type: 'tool_result', ...about, ok: true, outcome, preview: '', duration_ms: 20 },
  ];
}

export const dated = (events) =>
  events.map((event, second) => ({ ...event, ts: new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString() }));

/** An act that fixed a failing test. */
export const sample = () => ({
  plan: {
    id: PLAN_ID,
    revision: 1,
    summary: 'Fix the off-by-one in sum.',
    commands: ['npm test', 'npm ci'],
    paths: ['src/**', 'README.md'],
    checks: ['npm test'],
    evidence: [RED],
  },
  result: {
    version: 1,
    stage: 'act',
    task: 'fix',
    status: 'succeeded',
    summary: 'The loop now starts at 0.',
    session_id: 's1',
    plan_id: PLAN_ID,
    model: 'anthropic/some-model',
    changed: ['src/sum.js'],
    denied: [DENIAL],
    checks: [GREEN],
    sandbox: 'bubblewrap',
    usage: USAGE,
    webhooks: [],
    duration_ms: 14_000,
  },
  events: dated([
    { type: 'session_start', session_id: 's1', stage: 'act', task: 'fix', task_digest: 't', policy_digest: 'p' },
    { type: 'plan_loaded', plan_id: PLAN_ID, revision: 1 },
    { type: 'approval', plan_id: PLAN_ID, by: ['reviewer'], via: 'comment', trust: [] },
    { type: 'sandbox', level: 'bubblewrap' },
    { type: 'model_selected', model: 'anthropic/some-model' },
    request(),
    ...call('edit_file', 'src/sum.js', '1 replacement'),
    ...call('shell_exec', 'npm test | tail', 'exit 0'),
    { type: 'tool_call', call_id: 'c', operation: 'set', decision: 'deny', ...DENIAL },
    ...call('shell_exec', 'git diff', 'exit 0'),
    { type: 'check', kind: 'verify', duration_ms: 800, ...GREEN },
    { type: 'patch', digest: 'd', files: ['src/sum.js'] },
    { type: 'session_end', status: 'succeeded', summary: 'Done.', usage: USAGE, duration_ms: 14_000 },
  ]),
});
