import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { folderStore } from './folder.ts';
import { type Holder, isRunning } from './holder.ts';

const WAIT_MS = 2000;
const RENEW_MS = 10_000;
const EXPIRY_MS = 6 * RENEW_MS;

const lockSchema = z.object({
  holder: z.object({
    id: z.string(),
    process: z.object({ machine: z.string(), pid: z.int().positive(), started: z.string() }).optional(),
  }),
  /** All that a process on another machine, or in another container, can go by. */
  until: z.iso.datetime().optional(),
});

function isHeld(stored: unknown): boolean {
  const lock = lockSchema.safeParse(stored).data;
  return lock !== undefined && (isRunning(lock.holder) ?? Date.now() < Date.parse(lock.until ?? ''));
}

/**
 * One process at a time writes to a run folder, or its audit trail would fork. Gives the function that releases the
 * lock, or nothing while another process holds it.
 */
export async function lockFolder(folder: string, holder: Holder): Promise<(() => Promise<unknown>) | undefined> {
  const store = folderStore<{ version: 1; holder?: Holder; until?: string }>(folder);
  const held = () => ({ version: 1, holder, until: new Date(Date.now() + EXPIRY_MS).toISOString() }) as const;

  /** A lock that expired may be another's by now. */
  async function replaceOwn(next: Parameters<typeof store.swap>[1]): Promise<boolean> {
    const { value, token } = await store.read();
    return value?.holder?.id === holder.id && store.swap(token, next);
  }

  for (const start = Date.now(); Date.now() - start < WAIT_MS; await sleep(50)) {
    const { value, token } = await store.read();
    if (isHeld(value) || !(await store.swap(token, held()))) continue;
    // A renewal that fails, as on a full disk, is made up for by the next.
    const renewal = setInterval(() => replaceOwn(held()).catch(() => false), RENEW_MS).unref();
    return () => {
      clearInterval(renewal);
      return replaceOwn({ version: 1 });
    };
  }
  return undefined;
}
