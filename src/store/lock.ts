import { setTimeout as sleep } from 'node:timers/promises';
import { folderStore } from './folder.ts';
import { type Holder, isRunning } from './holder.ts';

const PATIENCE_MS = 2000;

/**
 * One process at a time writes to a run folder, or its audit trail would fork. Gives the function that releases the
 * lock, or nothing while a living process holds it.
 */
export async function lockFolder(folder: string, holder: Holder): Promise<(() => Promise<unknown>) | undefined> {
  const store = folderStore<{ version: 1; holder?: Holder }>(folder);
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(50)) {
    const { value, token } = await store.read();
    if (value?.holder && isRunning(value.holder)) continue;
    if (await store.swap(token, { version: 1, holder })) {
      return async () => store.swap((await store.read()).token, { version: 1 });
    }
  }
  return undefined;
}
