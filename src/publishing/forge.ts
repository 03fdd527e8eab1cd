import { failed, type Outcome } from '../core/result.ts';
import type { Forge } from '../forge/forge.ts';
import { platformOf } from '../forge/open.ts';
import type { Git } from '../git/git.ts';
import { repositoryOf } from '../plan/basis.ts';
import type { RunContext } from '../runtime/context.ts';

/** The host and path of the remote `origin`. */
export const remoteOf = async (git: Git): Promise<string> =>
  repositoryOf((await git.try(['config', 'remote.origin.url']))?.trim() ?? '');

/** The API of the checkout's repository, if there is a token for it. */
export async function forgeOf({ thread, options, emit }: RunContext, git: Git): Promise<Forge | undefined> {
  const onWait = (message: string): void => emit({ type: 'warning', message });
  return thread?.forge ?? platformOf(options.env).open(await remoteOf(git), { signal: options.signal, onWait });
}

export const noForge = ({ options }: RunContext): Outcome =>
  failed('publish', `A pull request needs the forge's API. ${platformOf(options.env).noAccess}`);
