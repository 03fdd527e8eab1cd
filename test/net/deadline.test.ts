import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { expect, test } from 'vitest';
import { deadline } from '../../src/net/deadline.ts';

test('a deadline that only a combined signal holds survives a garbage collection', async () => {
  v8.setFlagsFromString('--expose-gc');
  const collect = vm.runInNewContext('gc');
  const signal = AbortSignal.any([new AbortController().signal, deadline(0.2)]);
  const aborted = once(signal, 'abort');
  await nextTurn();
  collect();
  await aborted;
  expect(signal.reason.message).toBe('no answer within 0.2 s');
});
