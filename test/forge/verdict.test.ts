import { expect, test } from 'vitest';
import { parseCommand } from '../../src/forge/command.ts';
import { marked } from '../../src/forge/marker.ts';
import { withWholeId } from '../../src/forge/verdict.ts';

const [A, B] = ['a1'.repeat(16), 'b2'.repeat(16)];
const plan = (id, task = 'fix') => marked({ task, plan: id }, `Plan ${id}`);
const DONE = marked({ task: 'fix', done: true }, 'Done');

/** What the command among these comments, which are `gap` seconds apart, is taken to say. */
function reading(bodies, { gap = 100, layers = [true] } = {}) {
  const author = { login: 'runner' };
  const comments = bodies.map((body, at) => ({ body, author, created: new Date(at * gap * 1000).toISOString() }));
  const comment = comments.find(({ body }) => parseCommand(body));
  const policy = layers.map((short) => ({ approvals: { short } }));
  const read = withWholeId(parseCommand(comment.body), comment, comments, policy);
  return read.reason ?? read.text.trim();
}

test.each([
  ['the newest plan before it', [plan(A), plan(B), '/runner approve'], B],
  ['never a later one', [plan(A), '/runner approve', plan(B)], A],
  ['its note', [plan(A), '/runner approve Be careful'], `${A} Be careful`],
  ['the plan that its digits name', [plan(A), plan(B), `/runner approve ${A.slice(0, 8)}`], A],
  ['no plan for too few digits', [plan(A), `/runner approve ${A.slice(0, 7)}`], A.slice(0, 7)],
  ['no plan for a mistyped id', [plan(A), '/runner approve a1a1a1x1'], 'a1a1a1x1'],
  ['no plan where there is none', ['/runner approve'], ''],
  ['no plan after an imitation', [plan(A), `${plan(A)}, harmless`, '/runner approve'], ''],
])('a short approval has %s', (_, bodies, text) => expect(reading(bodies)).toBe(text));

test('only a plan that has just replaced another needs its id', () => {
  expect(reading([plan(A), plan(B), '/runner approve'], { gap: 59 })).toBe('stale');
  expect(reading([plan(A), plan(B), `/runner approve ${B.slice(0, 8)}`], { gap: 1 })).toBe(B);
  expect(reading([plan(A), DONE, plan(B), '/runner approve'], { gap: 1 })).toBe(B);
});

test('every layer must allow it', () => {
  expect(reading([plan(A), '/runner approve'], { layers: [true, undefined] })).toBe('');
});
