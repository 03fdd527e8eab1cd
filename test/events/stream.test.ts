import { expect, test } from 'vitest';
import { createRedactor } from '../../src/events/redact.ts';
import { createStream } from '../../src/events/stream.ts';

const warning = (message) => ({ type: 'warning', message });

test('listeners get events redacted and dated', () => {
  const { emit, subscribe } = createStream(createRedactor(['planted-secret']));
  const seen = [];
  subscribe({ listener: (event) => seen.push(event) });
  emit(warning('a planted-secret'));
  expect(seen).toEqual([{ ...warning('a [REDACTED]'), ts: expect.stringMatching(/^\d{4}-.*Z$/) }]);
});

test('an event that a listener emits comes after the current one for everybody', () => {
  const { emit, subscribe } = createStream(createRedactor([]));
  const seen = [];
  subscribe({ listener: (event) => event.message === 'first' && emit(warning('second')) });
  subscribe({ listener: (event) => seen.push(event.message) });
  emit(warning('first'));
  expect(seen).toEqual(['first', 'second']);
});

test("a listener's throw reaches the emitter, and the stream goes on", () => {
  const { emit, subscribe } = createStream(createRedactor([]));
  const seen = [];
  subscribe({
    listener: (event) => {
      if (event.message === 'bad') throw new Error('full');
      seen.push(event.message);
    },
  });
  expect(() => emit(warning('bad'))).toThrow('full');
  emit(warning('good'));
  expect(seen).toEqual(['good']);
});
