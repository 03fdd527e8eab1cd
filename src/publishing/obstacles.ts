import { failed, type Outcome } from '../core/result.ts';
import type { Git } from '../git/git.ts';
import type { RunContext } from '../runtime/context.ts';
import { refPart } from '../store/git.ts';
import { NO_VERIFIED_COMMITS } from './deliver.ts';
import { forgeOf } from './forge.ts';
import { openRemote, type Remote } from './remote.ts';

/** The stable branch's name after `runner/`. */
export function branchKey({ thread, config }: RunContext): string {
  const suffix = thread?.issue && !thread.own ? `-${thread.forge.key(thread.issue)}` : '';
  return `${refPart(config.task.name)}${suffix}`;
}

/** Git cannot have both a branch `a` and a branch `a/b`. */
export async function branchInTheWay(remote: Remote, branch: string): Promise<Outcome | undefined> {
  const names = [...(await remote.branches()).keys()];
  const other = names.find((name) => branch.startsWith(`${name}/`) || name.startsWith(`${branch}/`));
  if (!other) return undefined;
  return failed(
    'publish',
    `The remote has a branch named ${other}, so git cannot create ${branch}. Rename or delete ${other}.`,
  );
}

/** What would stop the result from being published, found before a model is paid. A remote that is down is no obstacle. */
export async function obstacleToPublishing(context: RunContext, git: Git): Promise<Outcome | undefined> {
  const { config, thread } = context;
  if (config.task.publish === 'none' || thread?.publish === 'none') return undefined;
  const forge = config.task.commit?.verified && (await forgeOf(context, git));
  if (forge && !forge.commits) return NO_VERIFIED_COMMITS;
  if (thread?.issue?.pull) return undefined;
  return branchInTheWay(openRemote(git), `runner/${branchKey(context)}`).catch(() => undefined);
}
