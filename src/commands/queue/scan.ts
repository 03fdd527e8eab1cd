import { loadPolicy } from '../../config/policy.ts';
import { invalid, outcomeOf, StageError } from '../../core/result.ts';
import { ForgeError } from '../../forge/error.ts';
import type { ForgeHost, HostedRepository } from '../../forge/host.ts';
import type { Layer } from '../../gate/policy.ts';
import { groupsOf, type PlanGroup } from './groups.ts';
import { statesOf } from './states.ts';
import { entryAt, type OtherWait, type QueueEntry } from './waiting.ts';

export interface ScanOptions {
  /** Repositories, and owners that stand for all of theirs. */
  names: string[];
  signal?: AbortSignal;
  onProgress(message: string): void;
}

export interface Queue {
  repositories: number;
  groups: PlanGroup[];
  others: OtherWait[];
  /** What could not be read, so that the list may lack something. */
  problems: { repository: string; message: string }[];
}

/** Few enough for every forge's limit on concurrent requests. */
const AT_ONCE = 8;
const PROGRESS_EVERY = 20;

/** After this, every further request would be refused as well. */
export const endsAccess = (error: unknown): boolean =>
  error instanceof ForgeError && ([401, 429].includes(error.status) || /rate limit/i.test(error.message));

async function repositoriesOf(host: ForgeHost, names: string[]): Promise<HostedRepository[]> {
  const found = new Map<string, HostedRepository>();
  for (const name of new Set(names)) {
    const some = await host.repositories(name).catch((error) => {
      if (!(error instanceof ForgeError && error.status === 404)) throw error;
      const next = 'Check the name, and that the token can see it.';
      throw new StageError(invalid(`The forge has no repository or organisation ${name}. ${next}`));
    });
    for (const one of some) found.set(one.name, one);
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Reads what waits in the repositories. One that cannot be read does not keep the others from the list. */
export async function scan(host: ForgeHost, { names, signal, onProgress }: ScanOptions): Promise<Queue> {
  const repositories = await repositoriesOf(host, names);
  const [defaults] = (await loadPolicy({ cwd: '/', env: {} })).policy as [Layer];
  const results = repositories.map((hosted) => ({ hosted, entries: [] as QueueEntry[], problems: [] as string[] }));
  let stopped: string | undefined;
  let done = 0;

  async function read({ hosted, entries, problems }: (typeof results)[number]): Promise<void> {
    const states = await statesOf(hosted, signal);
    if (states.length === 0) return;
    const source = { repository: hosted.name, forge: hosted.open(), defaults, now: Date.now() };
    for (const { ref, state } of states) {
      if (!state) problems.push(`${ref} is damaged, or was written by a newer runner.`);
      const entry = state && (await entryAt(source, ref, state));
      if (entry) entries.push(entry);
    }
  }

  const unread = results.values();
  async function work(): Promise<void> {
    for (const result of unread) {
      if (stopped) result.problems.push(stopped);
      else
        await read(result).catch((error) => {
          signal?.throwIfAborted();
          result.problems.push(outcomeOf(error).summary);
          if (endsAccess(error)) stopped = 'It was not read, since the forge refuses further requests.';
        });
      if (++done % PROGRESS_EVERY === 0) onProgress(`Read ${done} of ${results.length} repositories`);
    }
  }
  // Each worker removes its temporary folder before a cancellation ends the process.
  await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
  signal?.throwIfAborted();

  const entries = results.flatMap((result) => result.entries);
  return {
    repositories: results.length,
    groups: groupsOf(entries.filter((entry) => entry.needs === 'approval')),
    others: entries.filter((entry) => entry.needs !== 'approval'),
    problems: results.flatMap(({ hosted, problems }) =>
      problems.map((message) => ({ repository: hosted.name, message })),
    ),
  };
}
