import { messageOf } from '../core/result.ts';
import type { Forge, IssueText, PullRequest } from '../forge/forge.ts';
import type { RunContext } from '../runtime/context.ts';

/** Opens or updates the branch's pull request. Labels and reviewers go only on a new one, and are then people's to change. */
export async function openPullRequest(
  { config, emit }: RunContext,
  forge: Forge,
  { branch, into }: { branch: string; into: string },
  text: IssueText,
): Promise<PullRequest> {
  const { draft, labels = [], reviewers = [] } = config.task.pull_request ?? {};
  const isNew = labels.length + reviewers.length > 0 && !(await forge.openPullFrom(branch));
  const pull = await forge.propose(branch, into, { ...text, ...(draft && { draft }) });
  const warn = (key: string) => (error: unknown) =>
    emit({ type: 'warning', message: `The pull request is open, but lacks its ${key}: ${messageOf(error)}` });
  if (isNew && labels.length > 0) await forge.addLabels(pull, labels).catch(warn('labels'));
  if (isNew && reviewers.length > 0) await forge.requestReviews(pull, reviewers).catch(warn('reviewers'));
  return pull;
}
