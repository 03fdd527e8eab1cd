import { expect, test } from 'vitest';
import { progressLine } from '../../src/report/progress.ts';
import { call, HOSTILE, request, sample } from './sample.ts';

test('a run reads as one line a step', async () => {
  const lines = sample().events.flatMap((event) => progressLine(event) ?? []);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('expected/progress.txt');
});

test('untrusted text stays on one short, harmless line', () => {
  const text = HOSTILE.repeat(100);
  for (const event of [{ ...request(), text }, call(text, text, text)[1]]) {
    expect(progressLine(event)).toMatch(/^ {2}\P{Cc}{1,400}$/u);
    expect(progressLine(event)).not.toMatch(/##\[|^\s*::/);
  }
});
