import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stateSchema } from '../../approval/schema.ts';
import type { State } from '../../approval/state.ts';
import { parseOrNothing } from '../../config/json.ts';
import type { HostedRepository } from '../../forge/host.ts';
import { openGit } from '../../git/git.ts';
import { LEDGER_KEY } from '../../store/ledger.ts';

export interface StateAtRef {
  ref: string;
  /** Absent where this version cannot read it. */
  state?: State;
}

const REFS = 'refs/runner/*/*';

/** The objects in the output of `git cat-file --batch`, with nothing in the place of a missing one. */
function* objectsIn(output: Buffer): Generator<string> {
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('utf8', at, start).split(' ')[2] ?? -1);
    yield output.toString('utf8', start, start + Math.max(size, 0));
    at = start + size + 1;
  }
}

/** The state of every task and thread of the repository. It takes one fetch, which no API's rate limit counts. */
export async function statesOf({ cloneUrl, gitEnv }: HostedRepository, signal?: AbortSignal): Promise<StateAtRef[]> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'runner-queue-'));
  try {
    const git = openGit(dir, gitEnv, signal);
    await git.run(['init', '--quiet', '--bare']);
    await git.run(['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--', cloneUrl, '+refs/runner/*:refs/runner/*']);
    const listed = await git.run(['for-each-ref', '--format=%(refname)', REFS]);
    const refs = listed.split('\n').filter((ref) => ref && path.posix.basename(ref) !== LEDGER_KEY);
    if (refs.length === 0) return [];
    const input = refs.map((ref) => `${ref}:state.json\n`).join('');
    const documents = [...objectsIn(await git.bytes(['cat-file', '--batch'], { input }))].map(parseOrNothing);
    return refs.map((ref, index) => ({ ref, state: stateSchema.safeParse(documents[index]).data }));
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}
