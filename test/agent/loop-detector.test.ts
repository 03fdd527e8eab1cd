import { expect, test } from 'vitest';
import { createLoopDetector } from '../../src/agent/loop-detector.ts';

const DENIAL = { tool_id: 'write_file', subject: 'a.txt', rule: 'plan', reason: 'It is not in the plan.' };
const MARKS = { warn: 'w', stuck: 'S', blocked: 'B' };

/**
 * One character for each call: a small letter reads, a capital changes something, and a digit is declined.
 * Gives one for each answer: `w` warns, `S` is stuck, `B` is blocked.
 */
function verdicts(calls, resultOf = (_index) => 'same') {
  const detect = createLoopDetector();
  const found = [...calls].map((name, index) =>
    detect(
      { id: `${index}`, name: 'tool', arguments: name },
      { text: resultOf(index), changed: /[A-Z]/.test(name), denial: /\d/.test(name) ? DENIAL : undefined },
    ),
  );
  return found.map((one) => (one ? MARKS[one.reason ?? one] : '.')).join('');
}

test.each([
  ['the same call is warned of at three and stuck at five', 'aaaaa', '..w.S'],
  ['so is a cycle', 'ababababa', '....ww..S'],
  ['a test after each new edit is progress', 'AtBtCtDtEtFt', '............'],
  ['going back and forth between two edits is not', 'ABABABABAB', '.....ww..S'],
  ['five declined calls in a row are blocked', '12345', '....B'],
  ['a call that runs starts that count again', '1234a5678', '.........'],
])('%s', (_name, calls, expected) => {
  expect(verdicts(calls)).toBe(expected);
});

test('the same call with a new result each time is progress', () => {
  expect(verdicts('aaaaaaaa', String)).toBe('........');
});

test('only the last 25 calls count', () => {
  const others = 'bcdefghijklmnopqrstuvwxyz';
  expect(verdicts(`aa${others.slice(0, 22)}a`).at(-1)).toBe('w');
  expect(verdicts(`aa${others.slice(0, 23)}a`).at(-1)).toBe('.');
});
