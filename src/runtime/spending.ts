import fs from 'node:fs';
import path from 'node:path';
import { readTrail } from '../audit/read.ts';
import type { Config } from '../config/load.ts';
import { failed, messageOf, type Outcome, StageError } from '../core/result.ts';
import type { Emit, EventOf } from '../events/event.ts';
import type { Subscriber } from '../events/stream.ts';
import { type GitLimits, openGit } from '../git/git.ts';
import type { Env } from '../os/env.ts';
import { folderStore } from '../store/folder.ts';
import { gitStore, stateRef } from '../store/git.ts';
import { type Charges, LEDGER_KEY, type Ledger, openLedger } from '../store/ledger.ts';
import type { StageOptions } from './options.ts';
import type { RunFolder } from './run-folder.ts';

/** A stage reserves this share of the limit at a time, so others count it while it runs, and after it is killed. */
const RESERVED_SHARE = 0.1;

/** Holds a stage to `limits.daily_cost_usd`. As a subscriber, it learns what the stage spends. */
export interface Spending extends Subscriber {
  /** Why nothing more may be spent now, if so. Writes nothing. */
  usedUp(): Promise<Outcome | undefined>;
  /** Before each model request. Throws once the limit is reached. */
  reserve(): Promise<void>;
}

interface SpendingSetup {
  id: string;
  options: StageOptions;
  config: Config;
  checkout: string;
  folder: RunFolder;
  env: Env;
  gitLimits: GitLimits;
  emit: Emit;
  now(): number;
}

function ledgerOf({ options, config, checkout, folder, env, gitLimits, now }: SpendingSetup): Ledger {
  const ref = stateRef(config.task.name, LEDGER_KEY);
  const dir = path.join(folder.dir, LEDGER_KEY);
  return options.store === 'git'
    ? openLedger(gitStore(openGit(checkout, env, gitLimits), ref), `${ref} on the remote`, now)
    : openLedger(folderStore(dir), dir, now);
}

/** What the read-only jobs in this trail spent. They could not record it. */
async function handedOver(trail: string): Promise<Charges> {
  const charges: Charges = {};
  let charge: Charges[string] | undefined;
  for await (const record of fs.existsSync(trail) ? readTrail(trail) : []) {
    if (record.type === 'session_start') {
      charge = record.read_only ? { at: record.ts, usd: 0 } : undefined;
      if (charge) charges[record.session_id] = charge;
    }
    if (record.type === 'model_request' && charge) charge.usd += record.usage.cost_usd ?? 0;
  }
  return charges;
}

/** Undefined where neither the task nor a policy sets the limit. */
export function openSpending(setup: SpendingSetup): Spending | undefined {
  const { id, config, folder, emit, now } = setup;
  const limit = Math.min(...[config.task, ...config.policy].map(({ limits }) => limits.daily_cost_usd ?? Infinity));
  if (limit === Infinity) return undefined;
  const ledger = ledgerOf(setup);
  let start: EventOf<'session_start'> | undefined;
  let spent = 0;
  let reserved = 0;
  let queue = Promise.resolve();

  const own = (usd: number): Charges => ({ [id]: { at: new Date(now()).toISOString(), usd } });
  const others = (charges: Charges): number =>
    Object.entries(charges).reduce((sum, [key, { usd }]) => (key === id ? sum : sum + usd), 0);

  function refusal(charges: Charges): Outcome | undefined {
    const total = others(charges) + spent;
    if (total < limit) return undefined;
    const cause = `This task has used ${Number(total.toFixed(4))} USD in the last 24 hours, and its limit is ${limit}`;
    return failed('limit', `${cause} (limits.daily_cost_usd). Wait, or raise the limit.`);
  }

  function nextReservation(charges: Charges): number {
    const over = refusal(charges);
    if (over) throw new StageError(over);
    return Math.min(limit - others(charges), spent + limit * RESERVED_SHARE);
  }

  async function reserve(): Promise<void> {
    if (spent < reserved) return;
    let next = start?.read_only ? nextReservation(await ledger.read()) : undefined;
    if (next === undefined) {
      await ledger.update((charges) => {
        next = nextReservation(charges);
        return own(next);
      });
    }
    reserved = next ?? reserved;
  }

  async function settle(): Promise<void> {
    if (start?.read_only) return;
    const charges = {
      ...(start?.stage === 'publish' && (await handedOver(folder.audit))),
      ...(spent + reserved > 0 && own(spent)),
    };
    if (Object.keys(charges).length > 0) await ledger.update(() => charges);
  }

  return {
    usedUp: async () => refusal(await ledger.read()),
    // One at a time, since sub-agents ask at once.
    reserve: () => (queue = queue.then(reserve, reserve)),
    listener(event) {
      if (event.type === 'session_start') start = event;
      if (event.type === 'model_request') spent += event.usage.cost_usd ?? 0;
    },
    async flush() {
      await settle().catch((error) =>
        emit({ type: 'warning', message: `The day's spending was not recorded: ${messageOf(error)}` }),
      );
      return {};
    },
  };
}
