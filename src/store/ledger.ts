import * as z from 'zod';
import { failed, refused, StageError } from '../core/result.ts';
import type { Store } from './store.ts';

/** A task's ledger lies among its states, with this in the place of a thread. */
export const LEDGER_KEY = 'spending';

const DAY_MS = 24 * 3600_000;
const MAX_SWAPS = 20;

/** What each stage has spent or reserved, by the id of its session. */
export type Charges = Record<string, { at: string; usd: number }>;

export interface StoredLedger {
  version: 1;
  charges: Charges;
}

/** A task's charges of the last 24 hours. */
export interface Ledger {
  read(): Promise<Charges>;
  /** Adds or replaces the charges that `change` gives. It may run more than once. */
  update(change: (charges: Charges) => Charges): Promise<void>;
}

/** `where` tells a person what to remove if the ledger is damaged. */
export function openLedger(store: Store<StoredLedger>, where: string, now: () => number): Ledger {
  const charge = z.object({ at: z.iso.datetime(), usd: z.number().nonnegative() });
  const schema = z.object({ version: z.literal(1), charges: z.record(z.string(), charge) });

  function recent(value: unknown = { version: 1, charges: {} }): Charges {
    const ledger = schema.safeParse(value).data;
    if (!ledger)
      throw new StageError(refused('tampered', `The record of this task's spending is damaged. Remove ${where}.`));
    return Object.fromEntries(Object.entries(ledger.charges).filter(([, { at }]) => now() - Date.parse(at) < DAY_MS));
  }

  return {
    read: async () => recent((await store.read()).value),
    async update(change) {
      for (let swaps = 0; swaps < MAX_SWAPS; swaps++) {
        const { value, token } = await store.read();
        const charges = recent(value);
        if (await store.swap(token, { version: 1, charges: { ...charges, ...change(charges) } })) return;
      }
      throw new StageError(failed('internal', `Other runs kept changing ${where}. Run the command again.`));
    },
  };
}
