import { accessOf } from '../forge/github/access.ts';
import type { Forge } from '../forge/github/forge.ts';
import { onForge } from '../forge/github/thread.ts';
import type { Git } from '../git/git.ts';
import { repositoryOf } from '../plan/basis.ts';
import type { RunContext } from '../runtime/context.ts';
import type { StageOptions } from '../runtime/options.ts';

/** The API of the checkout's repository, if there is a token for it. Only then is its client loaded. */
export async function forgeFor(
  git: Git,
  { env, signal }: StageOptions,
  onWait?: (message: string) => void,
): Promise<Forge | undefined> {
  const access = accessOf(env, repositoryOf((await git.try(['config', 'remote.origin.url']))?.trim() ?? ''));
  return access && (await import('../forge/github/forge.ts')).openForge({ ...access, env, signal, onWait });
}

export const forgeOf = async ({ thread, options, emit }: RunContext, git: Git): Promise<Forge | undefined> =>
  onForge(thread)?.forge ?? forgeFor(git, options, (message) => emit({ type: 'warning', message }));
