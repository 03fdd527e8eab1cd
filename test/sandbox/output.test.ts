import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../src/events/redact.ts';
import { collectOutput } from '../../src/sandbox/output.ts';
import { scratch } from '../support/scratch.ts';

function collect(chunks, spill) {
  const output = collectOutput(createRedactor([]), spill);
  for (const chunk of chunks) output.push(chunk);
  return output.end();
}

test('keeps 6,000 characters of the start and 24,000 of the end, however the text arrives', () => {
  const folder = scratch();
  let runs = 0;
  const property = fc.property(fc.array(fc.integer({ min: 0, max: 40_000 }), { maxLength: 6 }), (sizes) => {
    const chunks = sizes.map((size, index) => `${index} `.repeat(size).slice(0, size));
    const text = chunks.join('');
    const { output, spill } = collect(chunks, `${folder}/${runs++}`);
    const cut = `${text.slice(0, 6000)}\n[... ${text.length - 30_000} characters cut ...]\n${text.slice(-24_000)}`;
    const expected = text.length > 30_000 ? [cut, text] : [text, undefined];
    expect([output, spill && fs.readFileSync(spill, 'utf8')]).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('never cuts a character in half', () => {
  expect(collect([`a${'😀'.repeat(20_000)}b`], `${scratch()}/spill`).output).not.toMatch(/\p{Surrogate}/u);
});

test('bounds the spill file, and says so in it', () => {
  const { spill } = collect(Array(200).fill('a line\n'.repeat(10_000)), `${scratch()}/spill`);
  const text = fs.readFileSync(spill, 'utf8');
  expect(text.length).toBeLessThan(8_200_000);
  expect(text.slice(-100)).toContain('only the start');
});
