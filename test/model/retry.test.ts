import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ModelError, serverError } from '../../src/model/error.ts';
import { DEFAULT_RETRY, nextWait } from '../../src/model/retry.ts';

const waitsFor = (kind) =>
  Array.from({ length: 50 }, (_, n) => nextWait(new ModelError(kind, ''), n + 1, DEFAULT_RETRY) ?? 0);

const seconds = (waits) => waits.reduce((sum, wait) => sum + wait, 0) / 1000;

test('an outage is given up within 32 s, and a rate limit is given more than a minute', () => {
  expect(seconds(waitsFor('server'))).toBeLessThan(32);
  expect(seconds(waitsFor('busy'))).toBeGreaterThan(60);
});

test('two runs do not wait in step', () => {
  expect(waitsFor('busy')).not.toEqual(waitsFor('busy'));
});

test('any error body gives one short line', () => {
  const body = fc.oneof(fc.jsonValue(), fc.record({ error: fc.jsonValue() }), fc.string({ size: 'xlarge' }));
  fc.assert(
    fc.property(body, fc.option(fc.integer({ min: 400, max: 599 }), { nil: undefined }), (value, status) => {
      expect(serverError(value, status).message).toMatch(/^.{1,530}$/);
    }),
    { seed: 1 },
  );
});
