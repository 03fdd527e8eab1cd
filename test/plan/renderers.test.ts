/* A pending plan's comment is checked by rendering it again, so a released renderer's files never change. */
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { newFiles, rehearsedPlan, somePlan } from '../support/plans.ts';
import { read } from '../support/scratch.ts';

const AMENDMENT = { of: 'a'.repeat(32), reason: 'It needs more.', budget: true };
const MORE = { paths: ['b.js'], commands: ['make'], hosts: ['example.com'], tools: ['db.write'] };

const PLANS = {
  least: { commands: [], paths: [], checks: [] },
  most: {
    summary: 'Fix *it* for @someone <b>',
    findings: 'One line.\n\n```js\nanother\n```',
    steps: ['First', '# Second'],
    commands: ['npm test', 'echo `date`'],
    paths: ['a', 'b', 'c', 'd', 'src/**'],
    hosts: ['example.com'],
    tools: ['db.write'],
    request: 'Please\nfix it',
    inputs: { log: 'line\n'.repeat(3).padEnd(2005, 'x'), empty: '', area: 'docs' },
    evidence: [
      { command: 'npm test', exit_code: 1, output: 'expected 3, got 2' },
      { command: 'true', exit_code: 0, output: '' },
    ],
    risks: ['It reaches the network.'],
    beyond: ['Any git command that only reads.'],
    sandbox: 'bubblewrap',
    publish: 'pull_request',
    budget: { iterations: 5, tool_calls_per_iteration: 2, tokens: 1_234_567, minutes: 3, cost_usd: 1.5 },
    basis: { ...somePlan().basis, uncommitted: { 'a.js': 'deleted' } },
    approve_with: '/runner approve',
  },
  amendment: {
    revision: 2,
    publish: 'push',
    amendment: { ...AMENDMENT, ...MORE },
    work: { digest: 'd', files: ['a.js'], lines: 1, note: 'Half is done.' },
  },
  question: { question: 'Which one?' },
  'question-in-act': { question: 'Which one?', amendment: { ...AMENDMENT, ...MORE }, approve_with: '/runner approve' },
};

test.each(Object.keys(PLANS))('renderer 1 writes the plan "%s" as the first release did', (name) => {
  const plan = { ...somePlan(PLANS[name]), id: 'f'.repeat(32) };
  const expected = read(path.join(import.meta.dirname, 'expected'), `v1-${name}.md.txt`);
  expect(renderPlan(plan)).toBe(expected);
  expect(renderPlan({ ...plan, renderer: 1 })).toBe(expected);
});

const base64 = (lines) => Buffer.from(`${lines.join('\n')}\n`).toString('base64');
const numbered = (count) => Array.from({ length: count }, (_, index) => `${index} `.padEnd(400, '.'));
const FIX = { 'src/a.js': ['export const a = 1 <= 2;'], 'a.test.js': ['test(`a`, () => {});'] };
const FIXED = rehearsedPlan(FIX);
const FAILED = { command: 'npm test', exit_code: 1, output: 'expected 3, got 2' };

const EVERY_KIND = base64([
  ...['diff --git a/old b/new', 'similarity index 100%', 'rename from old', 'rename to new'],
  ...['diff --git a/run b/run', 'old mode 100644', 'new mode 100755'],
  ...['diff --git a/gone b/gone', 'deleted file mode 100644', '--- a/gone', '+++ /dev/null', '@@ -1 +0,0 @@', '-```'],
  ...['diff --git a/link b/link', 'new file mode 120000', '--- /dev/null', '+++ b/link', '@@ -0,0 +1 @@', '+run'],
  ...[
    'diff --git a/a.png b/a.png',
    'new file mode 100644',
    'index 0..1',
    'GIT binary patch',
    'literal 1',
    'IcmZPo',
    '',
  ],
  ...['diff --git a/dos b/dos', 'index 1..2 100644', '--- a/dos', '+++ b/dos', '@@ -1 +1 @@', '-a\r', '+a\u202e\r'],
  ...[String.raw`diff --git "a/n\303\251" "b/n\303\251"`, 'new file mode 100644'],
  ...['diff --git a/go.sum b/go.sum', '--- a/go.sum', '+++ b/go.sum', '@@ -1 +1 @@', '-v1', '+v2'],
]);

const SECOND = {
  ...PLANS,
  rehearsed: { ...FIXED, proof: 'fails_without_change' },
  'rehearsed-most': {
    ...FIXED,
    ...MORE,
    revision: 2,
    findings: 'It was:\n```js\nif (a) {\n  b();\n}\n```',
    risks: ['It adds symlinks: link'],
    evidence: [FAILED],
    proof: 'passes_without_change',
    work: { ...FIXED.work, patch: EVERY_KIND },
    revises: {
      revision: 1,
      feedback: [{ by: 'reviewer', text: 'Add a file.' }],
      fields: ['summary', 'paths'],
      patch: newFiles({ b: ['b'] }),
    },
    allows: ['The model may not commit or push.'],
    agent: 'claude',
    setup: ['npm ci'],
    setup_env: ['NPM_TOKEN'],
    services: [5432],
    publish: 'pull_request',
    target: 'main',
    planner: { model: 'a/b', usage: { requests: 3, input_tokens: 12_000, output_tokens: 345, cost_usd: 0.5 } },
    approvals: 2,
    approve_with: '/runner approve',
    short: true,
  },
  'rehearsed-unchecked': { ...FIXED, sandbox: 'none', rehearsal: { checks: [] } },
  'rehearsed-no-diff': { ...rehearsedPlan({}), commands: ['make release'] },
  'rehearsed-output': { ...FIXED, rehearsal: { ...FIXED.rehearsal, output: { labels: ['bug', '```'] } } },
  'rehearsed-long': rehearsedPlan({ ...FIX, 'yarn.lock': numbered(200) }),
};

test.each(Object.keys(SECOND))('renderer 2 writes the plan "%s" as it always has', (name) => {
  const plan = { ...somePlan(SECOND[name]), id: 'f'.repeat(32), renderer: 2 };
  expect(renderPlan(plan)).toBe(read(path.join(import.meta.dirname, 'expected'), `v2-${name}.md.txt`));
});
