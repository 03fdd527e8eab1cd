import { randomUUID } from 'node:crypto';
import { sha256 } from '../core/digest.ts';
import { failed, messageOf, refused, StageError } from '../core/result.ts';
import { type Git, RUNNER_IDENTITY } from '../git/git.ts';
import type { Store } from './store.ts';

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
export function gitStore<Value>(git: Git, ref: string, remote = 'origin'): Store<Value> {
  const unreachable = (error: unknown): never => {
    const next = `The git store needs a remote named ${remote} that this job may read and push to.`;
    throw new StageError(failed('internal', `Could not use ${ref}: ${messageOf(error)}\n${next}`));
  };
  const line = async (args: string[], input?: string): Promise<string> =>
    (await git.run(args, { input, env: RUNNER_IDENTITY })).trim();

  async function head(): Promise<string> {
    const rows = (await line(['ls-remote', remote, ref]).catch(unreachable)).split('\n');
    return rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0] ?? '';
  }

  return {
    shared: true,

    async read() {
      for (let fetched: string | undefined; ; ) {
        const token = await head();
        if (!token) return { token };
        let text = await git.try(['cat-file', 'blob', `${token}:${FILE}`]);
        if (text === undefined && fetched !== token) {
          await git.run(['fetch', '--no-tags', '--no-write-fetch-head', '--refmap=', remote, ref]).catch(unreachable);
          fetched = token;
          text = await git.try(['cat-file', 'blob', `${token}:${FILE}`]);
          // The ref may have moved between the two requests.
          if (text === undefined) continue;
        }
        try {
          return { value: JSON.parse(text ?? ''), token };
        } catch {
          throw new StageError(
            refused('tampered', `${ref} holds no state. Remove it with \`git push ${remote} :${ref}\`.`),
          );
        }
      }
    },

    async swap(token, value) {
      const blob = await line(['hash-object', '-w', '--stdin'], JSON.stringify(value));
      const tree = await line(['mktree'], `100644 blob ${blob}\t${FILE}\n`);
      // Without the nonce, two writers could make the same commit and both be told that they won.
      const commit = await line(['commit-tree', '--no-gpg-sign', '-m', `State ${randomUUID()}`, tree]);
      try {
        await git.run([
          'push',
          '--no-verify',
          '--no-follow-tags',
          `--force-with-lease=${ref}:${token}`,
          remote,
          `${commit}:${ref}`,
        ]);
        return true;
      } catch (error) {
        const found = await head();
        if (found !== token) return found === commit;
        // A rival's push that has locked the ref and not yet moved it.
        return /cannot lock ref|failed to (update ref|lock)/.test(messageOf(error)) ? false : unreachable(error);
      }
    },
  };
}
