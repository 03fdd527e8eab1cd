import { expect, onTestFinished, test, vi } from 'vitest';
import { lockFolder } from '../../src/store/lock.ts';
import { scratch } from '../support/scratch.ts';

const elsewhere = (id) => ({ id, process: { machine: `container ${id}`, pid: 1, started: '1' } });

test('a lock from another container holds while it is renewed, and expires when it is not', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const folder = scratch();
  async function attempt(id) {
    const locking = lockFolder(folder, elsewhere(id));
    await vi.advanceTimersByTimeAsync(3000);
    return locking;
  }
  const unlockFirst = await attempt('first');
  await vi.advanceTimersByTimeAsync(600_000);
  expect(await attempt('second')).toBeUndefined();

  vi.setSystemTime(Date.now() + 61_000);
  const unlockThird = await attempt('third');
  await unlockFirst();
  expect(await attempt('fourth')).toBeUndefined();
  await unlockThird();
  expect(await attempt('fifth')).toBeTypeOf('function');
});
