import { expect, it } from 'vitest';
import { fnmatch } from '../../src/core/fnmatch.ts';
import { matchesTool } from '../../src/gate/aliases.ts';
import { matchesHost } from '../../src/gate/hosts.ts';
import { createRateLimiter } from '../../src/gate/rate.ts';

it.each([
  ['mcp__*', 'mcp__a/b c', true],
  ['a?c', 'a😀c', true],
  ['[a-c]x[!0-9]', 'bxy', true],
  ['[a-c]x[!0-9]', 'bx1', false],
  ['a.c', 'abc', false],
  ['[', '[', true],
  [`${'*a'.repeat(30)}b`, 'a'.repeat(200), false],
])('fnmatch(%s, %s) is %s', (pattern, text, expected) => {
  expect(fnmatch(pattern, text)).toBe(expected);
});

it('knows other names for the tools', () => {
  expect([matchesTool('aider_*', 'shell_exec'), matchesTool('file_edit', 'apply_patch')]).toEqual([true, true]);
  expect(matchesTool('fs_write', 'read_file')).toBe(false);
});

it.each([
  ['*.example.com', 'A.Example.com.', 443, true],
  ['*.example.com', 'example.com', 443, false],
  ['example.com', 'badexample.com', 443, false],
  ['example.com:8080', 'example.com', 443, false],
  ['[::1]:80', '::1', 80, true],
])('host %s against %s:%s is %s', (pattern, host, port, expected) => {
  expect(matchesHost(pattern, host, port)).toBe(expected);
});

function waits(rates, seconds) {
  let now = 0;
  const limiter = createRateLimiter(() => now);
  return seconds.map((second) => {
    now = second * 1000;
    return (limiter.admit(rates)?.wait_ms ?? 0) / 1000;
  });
}

it('limits calls in a sliding window, and does not count those that wait', () => {
  expect(waits([{ key: 'a', per_minute: 2, source: '' }], [0, 30, 40, 59, 60, 61, 90])).toEqual([
    0, 0, 20, 1, 0, 29, 0,
  ]);
});

it('cools down after the limit is passed', () => {
  expect(waits([{ key: 'a', per_minute: 1, cooldown: 120, source: '' }], [0, 10, 70, 130])).toEqual([0, 120, 60, 0]);
});
