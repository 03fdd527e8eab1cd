/* A pending plan's comment is checked by rendering it again, so a released renderer's files never change. */
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.ts';
import { somePlan } from '../support/plans.ts';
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
