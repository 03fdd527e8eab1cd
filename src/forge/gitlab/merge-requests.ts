import * as z from 'zod';
import { draftMarkOf } from '../draft.ts';
import { ForgeError } from '../error.ts';
import type { Forge, PullRequest } from '../forge.ts';
import { type GitLabApi, read, WHOLE_PAGES } from './client.ts';
import { closingOnFirstLineOnly } from './closing.ts';
import { withoutQuickActions } from './quick-actions.ts';
import { type GitLabProject, type MergeRequest, mergeRequestSchema } from './records.ts';

const isFromFork = (request: MergeRequest): boolean => request.source_project_id !== request.target_project_id;

export function pullOf(request: MergeRequest, { default_branch }: GitLabProject): PullRequest {
  const { iid, web_url, state, source_branch, target_branch, sha } = request;
  return {
    id: iid,
    url: web_url,
    open: state === 'opened',
    fork: isFromFork(request),
    head: { branch: source_branch, commit: sha ?? '', isDefault: source_branch === default_branch },
    base: target_branch,
    // A Developer can make any target branch, and its hooks would run with the protected variables.
    policyBranch: default_branch ?? undefined,
  };
}

type MergeRequestApi = Pick<Forge, 'openPullFrom' | 'propose' | 'addLabels' | 'requestReviews'>;

export function gitlabMergeRequests(
  { rest, project }: GitLabApi,
  about: () => Promise<GitLabProject>,
  idOf: (username: string) => Promise<number | undefined>,
): MergeRequestApi {
  const readPull = async (answer: Promise<unknown>) => pullOf(await read(mergeRequestSchema, answer), await about());

  async function openRequestFrom(sourceBranch: string): Promise<MergeRequest | undefined> {
    const listed = rest.MergeRequests.all({ projectId: project, state: 'opened', sourceBranch, ...WHOLE_PAGES });
    return (await read(z.array(mergeRequestSchema), listed)).find((request) => !isFromFork(request));
  }

  async function openPullFrom(branch: string): Promise<PullRequest | undefined> {
    const open = await openRequestFrom(branch);
    return open && pullOf(open, await about());
  }

  return {
    openPullFrom,

    async addLabels({ id }, labels) {
      await rest.MergeRequests.edit(project, id, { addLabels: labels.join(',') });
    },

    async requestReviews({ id }, reviewers) {
      const ids = await Promise.all(reviewers.map(idOf));
      await rest.MergeRequests.edit(project, id, { reviewerIds: ids.filter((one) => one !== undefined) });
      const unknown = reviewers.filter((_, at) => ids[at] === undefined);
      if (unknown.length > 0) throw new ForgeError(404, `GitLab has no user named ${unknown.join(', ')}.`);
    },

    async propose(branch, base, { title: subject, body, draft }) {
      const description = withoutQuickActions(closingOnFirstLineOnly(body));
      const open = await openRequestFrom(branch);
      const title = (open ? draftMarkOf(open.title) : draft ? 'Draft: ' : '') + subject;
      if (open) return readPull(rest.MergeRequests.edit(project, open.iid, { title, description }));
      try {
        return await readPull(rest.MergeRequests.create(project, branch, base, title, { description }));
      } catch (error) {
        // Another job may have opened it in the meantime.
        return (await openPullFrom(branch)) ?? Promise.reject(error);
      }
    },
  };
}
