import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLossless, encodeLossless } from '../../src/core/utf8.ts';

test('any bytes survive the round trip, and the valid text among them reads as it is', () => {
  const bytes = fc.uint8Array({ maxLength: 8 });
  const property = fc.property(bytes, fc.string({ unit: 'grapheme' }), bytes, (before, text, after) => {
    const all = Buffer.concat([before, Buffer.from(` ${text} `), after]);
    expect(decodeLossless(all)).toContain(text);
    expect(encodeLossless(decodeLossless(all))).toEqual(all);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
