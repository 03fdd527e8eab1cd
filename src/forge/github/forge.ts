import { absent, ForgeError } from '../error.ts';
import type { Forge, Role } from '../forge.ts';
import { ROLES } from '../permission.ts';
import { connect, type GitHubConnection } from './client.ts';
import { githubComments } from './comments.ts';
import { githubCommits } from './commits.ts';
import { failedJobs } from './jobs.ts';
import { personOf, pullOf } from './records.ts';
import { WORKFLOW_FILES } from './remedies.ts';

/** No token can ask about these two settings, so the reviewer hears of them before the work is paid for. */
const SETTINGS =
  '<sub>With the default token, CI does not start by itself on what the runner pushes, and a new pull request needs ' +
  '"Allow GitHub Actions to create and approve pull requests" in the repository settings.</sub>';

/** Uses the part of GitHub's API that Gitea shares, wherever there is a choice. */
export function githubForge(connection: GitHubConnection, api = connect(connection)): Forge {
  const { rest, paginate, here } = api;

  // One look-up a person, however many comments they have written.
  const roles = new Map<string, Role | undefined>();

  const forge: Forge = {
    ...githubComments(api),
    failedJobs: (of, most) => failedJobs(api, of, most),

    async issue({ id }) {
      const { data } = await rest.issues.get({ ...here, issue_number: id });
      const pull = data.pull_request ? pullOf((await rest.pulls.get({ ...here, pull_number: id })).data) : undefined;
      const text = { title: data.title, body: data.body ?? '' };
      const about = { url: data.html_url, author: personOf(data.user), open: data.state === 'open' };
      return { kind: pull ? 'pull' : 'issue', id, ...text, ...about, pull };
    },

    openIssue: async (text) => ({ kind: 'issue', id: (await rest.issues.create({ ...here, ...text })).data.number }),

    key: ({ id }) => `${id}`,

    sanitize: (text) => text,

    async role(username) {
      if (!roles.has(username)) {
        const found = await rest.repos.getCollaboratorPermissionLevel({ ...here, username }).catch(absent);
        // A custom role counts as the level that it is built on. `owner` is Gitea's word.
        const names = [found?.data.role_name, found?.data.permission].map((name) =>
          name === 'owner' ? 'admin' : name,
        );
        roles.set(username, names.flatMap((name) => ROLES.filter((role) => role === name))[0]);
      }
      return roles.get(username);
    },

    async inTeam(team, username) {
      const [org = '', team_slug = ''] = team.replace(/^@/, '').split('/');
      const found = await rest.teams.getMembershipForUserInOrg({ org, team_slug, username }).catch(absent);
      return found?.data.state === 'active';
    },

    async releasedBy(run_id) {
      const { data } = await rest.actions.getReviewsForRun({ ...here, run_id });
      return data.filter((review) => review.state === 'approved').map((review) => personOf(review.user));
    },

    async readFile(repository, path, ref) {
      const [owner = '', repo = ''] = repository.split('/');
      const { data } = await rest.repos.getContent({ owner, repo, path, ref });
      if ('encoding' in data && data.encoding === 'base64') return Buffer.from(data.content, 'base64');
      throw new ForgeError(200, `${path} is not a file of less than 1 MB.`);
    },

    async openPullFrom(branch) {
      const open = await paginate(rest.pulls.list, { ...here, state: 'open', head: `${here.owner}:${branch}` });
      // Gitea ignores the filter.
      return open.map(pullOf).find((pull) => pull.head.branch === branch && !pull.fork);
    },

    async propose(head, base, { draft, ...text }) {
      const open = await forge.openPullFrom(head);
      if (open) return pullOf((await rest.pulls.update({ ...here, pull_number: open.id, ...text })).data);
      try {
        return pullOf((await rest.pulls.create({ ...here, head, base, draft, ...text })).data);
      } catch (error) {
        // Another job may have opened it in the meantime.
        return (await forge.openPullFrom(head)) ?? Promise.reject(error);
      }
    },

    async addLabels({ id }, labels) {
      await rest.issues.addLabels({ ...here, issue_number: id, labels });
    },

    async requestReviews({ id }, names) {
      const reviewers = names.filter((name) => !name.includes('/'));
      const team_reviewers = names.flatMap((name) => name.split('/').slice(1));
      await rest.pulls.requestReviewers({ ...here, pull_number: id, reviewers, team_reviewers });
    },

    commits: githubCommits(api),

    pushRisks: (paths) => (paths.some((glob) => glob.startsWith('.github/workflows')) ? [WORKFLOW_FILES] : []),

    planFooter: ({ publish, question }) => (publish === 'none' || question ? '' : SETTINGS),
  };
  return forge;
}
