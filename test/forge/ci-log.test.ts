import { expect, test } from 'vitest';
import { excerptOf } from '../../src/forge/ci-log.ts';

const noise = (word) => Array.from({ length: 2000 }, (_, at) => `${word} ${at}`);

test('of a long log, the first failure and the end of the failed step are kept', () => {
  const lines = [
    ...['##[group]Run npm ci', 'error in an earlier step', '##[group]Run npm test', ...noise('passed')],
    ...['\x1b[31mAssertionError\x1b[0m: 1 is not 2', '  at sum.js:3', ...noise('passed later')],
    ...['##[error]Process completed with exit code 1.', ...noise('cleaning')],
  ];
  const excerpt = excerptOf(lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}`).join('\r\n'), 2000);
  expect(excerpt).toMatch(/\nAssertionError: 1 is not 2\n {2}at sum.js:3\n.*\[…\].*exit code 1.$/s);
  expect(excerpt).not.toMatch(/earlier step|cleaning|2026/);
  expect(excerpt.length).toBeLessThan(2100);
});
