import { accessOf } from '../../github/access.ts';
import type { Forge } from '../../github/forge.ts';
import { onForge } from '../../github/thread.ts';
import { repositoryOf } from '../../plan/basis.ts';
import type { Git } from '../../workspace/git.ts';
import type { Options } from '../options.ts';
import type { Session } from '../session/session.ts';

/** The API of the checkout's repository, if there is a token for it. Only then is its client loaded. */
export async function forgeFor(
  git: Git,
  { env, signal }: Options,
  onWait?: (message: string) => void,
): Promise<Forge | undefined> {
  const access = accessOf(env, repositoryOf((await git.try(['config', 'remote.origin.url']))?.trim() ?? ''));
  return access && (await import('../../github/forge.ts')).openForge({ ...access, env, signal, onWait });
}

export const forgeOf = async ({ thread, git, options, emit }: Session): Promise<Forge | undefined> =>
  onForge(thread)?.forge ?? forgeFor(git, options, (message) => emit({ type: 'warning', message }));
