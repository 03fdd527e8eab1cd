import type { Forge } from '../forge.ts';
import { connect, type GitLabConnection, read } from './client.ts';
import { failedJobs } from './jobs.ts';
import { gitlabMergeRequests, pullOf } from './merge-requests.ts';
import { gitlabNotes } from './notes.ts';
import { cached, gitlabPeople } from './people.ts';
import { withoutQuickActions } from './quick-actions.ts';
import { gitlabReactions } from './reactions.ts';
import { type GitLabProject, issueSchema, mergeRequestSchema, projectSchema } from './records.ts';
import { checkToken } from './token.ts';

export function gitlabForge(connection: GitLabConnection): Forge {
  const api = connect(connection);
  const { rest, project } = api;
  const people = gitlabPeople(api);
  const about = cached<void, GitLabProject>(() => read(projectSchema, rest.Projects.show(project)));

  return {
    async issue({ kind, id }) {
      const request = kind === 'pull' && (await read(mergeRequestSchema, rest.MergeRequests.show(project, id)));
      const found = request || (await read(issueSchema, rest.Issues.show(id, { projectId: project })));
      const text = { title: found.title, body: found.description ?? '' };
      const author = await people.personOf(found.author);
      const pull = request ? pullOf(request, await about()) : undefined;
      return { kind, id, ...text, url: found.web_url, author, open: found.state === 'opened', pull };
    },

    async openIssue({ title, body }) {
      const opened = rest.Issues.create(project, title, { description: withoutQuickActions(body) });
      return { kind: 'issue', id: (await read(issueSchema, opened)).iid };
    },

    key: ({ kind, id }) => (kind === 'pull' ? `mr-${id}` : `${id}`),

    ...gitlabNotes(api, people, about),
    ...gitlabReactions(api, people),
    ...gitlabMergeRequests(api, about, people.idOf),
    sanitize: withoutQuickActions,
    role: people.role,
    inTeam: people.inTeam,
    checkToken: () => checkToken(api, people),
    failedJobs: (of, most) => failedJobs(api, of, most),
    releasedBy: async () => [],
    pushRisks: () => [],
    planFooter: () => '',
  };
}
