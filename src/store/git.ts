import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { sha256 } from '../core/digest.ts';
import { failed, refused, StageError } from '../core/result.ts';
import { GitFailure } from '../git/client.ts';
import { type Git, RUNNER_IDENTITY } from '../git/git.ts';
import { fetchRef, pushCommit, TOO_LARGE } from '../git/transfer.ts';
import { remove, temporaryFolder } from '../os/files.ts';
import { writeLargeJson } from '../os/large-json.ts';
import { type Store, type Stored, TooLarge } from './store.ts';

const FILE = 'state.json';

/** A name as one part of a ref. One that had to be changed gets a digest, so that two names never meet. */
export function refPart(name: string): string {
  const safe = name.replace(/[^\w-]+/g, '-').replace(/^-|-$/g, '');
  return safe === name ? name : `${safe || 'task'}-${sha256(name).slice(0, 8)}`;
}

export const stateRef = (task: string, thread = 'default'): string => `refs/runner/${refPart(task)}/${refPart(thread)}`;

/**
 * The document is a parentless commit under `ref` on the remote, so a fetch costs the same however old the task is.
 * The remote does the compare-and-swap, through `--force-with-lease`.
 */
export function gitStore<Value>(git: Git, ref: string): Store<Value> {
  let last: Stored<Value> | undefined;

  function unreachable(error: unknown): never {
    if (!(error instanceof GitFailure)) throw error;
    if (TOO_LARGE.test(error.message)) throw new TooLarge(ref, error.message);
    const next = 'The git store needs a remote named origin that this job may read and push to.';
    throw new StageError(failed('internal', `Could not use ${ref}: ${error.message}\n${next}`));
  }

  const head = async (): Promise<string> => (await fetchRef(git, ref).catch(unreachable)) ?? '';

  const line = async (args: string[], input?: string): Promise<string> =>
    (await git.run(args, { input, env: RUNNER_IDENTITY })).trim();

  async function blobOf(value: Value): Promise<string> {
    const folder = temporaryFolder('state');
    try {
      writeLargeJson(path.join(folder, FILE), value);
      return await line(['hash-object', '-w', '--no-filters', path.join(folder, FILE)]);
    } finally {
      remove(folder);
    }
  }

  async function valueAt(commit: string): Promise<Value> {
    const text = await git.try(['cat-file', 'blob', `${commit}:${FILE}`]);
    try {
      return JSON.parse(text ?? '');
    } catch {
      throw new StageError(refused('tampered', `${ref} holds no state. Remove it with \`git push origin :${ref}\`.`));
    }
  }

  async function push(commit: string, token: string): Promise<boolean> {
    try {
      await pushCommit(git, commit, ref, `--force-with-lease=${ref}:${token}`);
      return true;
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      const found = await head();
      if (found !== token) return found === commit;
      // A rival's push that has locked the ref and not yet moved it.
      return /cannot lock ref|failed to (update ref|lock)/.test(error.message) ? false : unreachable(error);
    }
  }

  return {
    shared: true,
    last: () => last,

    async read() {
      const token = await head();
      if (token !== last?.token) last = token ? { value: await valueAt(token), token } : { token };
      return last;
    },

    async swap(token, value) {
      const blob = await blobOf(value);
      const tree = await line(['mktree'], `100644 blob ${blob}\t${FILE}\n`);
      // Without the nonce, two writers could make the same commit and both be told that they won.
      const commit = await line(['commit-tree', '--no-gpg-sign', '-m', `State ${randomUUID()}`, tree]);
      const won = await push(commit, token);
      last = won ? { value, token: commit } : undefined;
      return won;
    },
  };
}
