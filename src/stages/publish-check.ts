import { failed, Stop } from '../events/result.ts';
import { NO_ACCESS } from '../github/access.ts';
import { refPart } from '../store/git.ts';
import type { Project } from './project.ts';
import { forgeFor } from './publish-forge.ts';
import { baseBranchOf, openRemote } from './publish-remote.ts';

/** What `runner check` can learn of publishing without writing anything. A problem is thrown, with its remedy. */
export async function checkPublishing(project: Project): Promise<string> {
  const { git, options, config } = project;
  const branch = `runner/${refPart(config.task.name)}`;
  const base = await baseBranchOf(project);
  if (!(await openRemote(git).tip(base)))
    throw new Stop(failed('publish', `The remote has no branch ${base}. Push it.`));
  if (config.task.publish === 'push') return `to ${branch}, from ${base}; the remote answers, but no push was tried`;
  const forge = await forgeFor(git, options);
  if (!forge) throw new Stop(failed('publish', `A pull request needs GitHub's API. ${NO_ACCESS}`));
  await forge.openPullFrom(branch);
  return `as a pull request from ${branch} into ${base}; the token can read them, but no write was tried`;
}
