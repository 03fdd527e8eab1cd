import { StageError } from '../core/result.ts';
import type { Git } from '../git/git.ts';
import type { RunContext } from '../runtime/context.ts';
import { forgeOf, noForge } from './forge.ts';
import { branchKey, obstacleToPublishing } from './obstacles.ts';
import { fetchBase } from './remote.ts';

/** What `runner check` can learn of publishing without writing to the remote. A problem is thrown, with its remedy. */
export async function checkPublishing(context: RunContext, git: Git): Promise<string> {
  const { config } = context;
  const branch = `runner/${branchKey(context)}`;
  const { branch: base } = await fetchBase(context, git);
  const obstacle = await obstacleToPublishing(context, git);
  if (obstacle) throw new StageError(obstacle);
  if (config.task.publish === 'push') return `to ${branch}, from ${base}; the remote answers, but no push was tried`;
  const forge = await forgeOf(context, git);
  if (!forge) throw new StageError(noForge(context));
  await forge.openPullFrom(branch);
  const token = (await forge.checkToken?.()) ?? 'the token can read them';
  return `as a pull request from ${branch} into ${base}; ${token}, but no write was tried`;
}
