import { absent, type Connection, connect, Refusal } from './client.ts';

export interface Person {
  login: string;
  bot: boolean;
}

export interface Comment {
  id: number;
  node: string;
  url: string;
  author: Person;
  body: string;
  /** ISO 8601, to the second. */
  created: string;
  updated: string;
}

export interface PullRequest {
  number: number;
  url: string;
  open: boolean;
  fork: boolean;
  head: { branch: string; commit: string; isDefault: boolean };
  base: string;
}

/** An issue or a pull request. */
export interface Issue {
  number: number;
  title: string;
  body: string;
  author: Person;
  open: boolean;
  pull?: PullRequest;
}

interface Text {
  title: string;
  body: string;
}

/** All that the runner asks of GitHub, in the part of its API that Gitea shares wherever there is a choice. */
export interface Forge {
  issue(number: number): Promise<Issue>;
  openIssue(text: Text): Promise<number>;
  /** Oldest first. */
  comments(number: number): Promise<Comment[]>;
  edited(comment: Comment): Promise<boolean>;
  post(number: number, body: string): Promise<Comment>;
  acknowledge(comment: number): Promise<void>;
  /** The names that GitHub has for the user's access, the most exact first. */
  roles(login: string): Promise<string[]>;
  inTeam(team: string, login: string): Promise<boolean>;
  openPullFrom(branch: string): Promise<PullRequest | undefined>;
  /** Opens the branch's pull request, or updates the one that is open. */
  propose(branch: string, base: string, text: Text): Promise<PullRequest>;
  /** Who released a job of the workflow run through an Environment. */
  reviewers(run: number): Promise<Person[]>;
}

type User = { login: string; type?: string; id?: number } | null;

/** A deleted account counts as a bot, and so does Gitea's own user, whose id is negative. */
export const personOf = (user: User | undefined): Person => ({
  login: user?.login ?? 'ghost',
  bot: !user || user.type === 'Bot' || user.login.endsWith('[bot]') || (user.id ?? 0) < 0,
});

interface RawComment {
  id: number;
  node_id: string;
  html_url: string;
  user: User;
  body?: string;
  created_at: string;
  updated_at: string;
}

const commentOf = (raw: RawComment): Comment => ({
  id: raw.id,
  node: raw.node_id,
  url: raw.html_url,
  author: personOf(raw.user),
  body: raw.body ?? '',
  created: raw.created_at,
  updated: raw.updated_at,
});

type End = { ref: string; sha: string; repo: { id?: number; full_name?: string; default_branch?: string } | null };

const pullOf = (raw: { number: number; html_url: string; state: string; head: End; base: End }): PullRequest => ({
  number: raw.number,
  url: raw.html_url,
  open: raw.state === 'open',
  fork:
    !raw.head.repo || raw.head.repo.id !== raw.base.repo?.id || raw.head.repo.full_name !== raw.base.repo?.full_name,
  head: { branch: raw.head.ref, commit: raw.head.sha, isDefault: raw.head.ref === raw.head.repo?.default_branch },
  base: raw.base.ref,
});

const LAST_EDIT = 'query ($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }';

export function openForge(connection: Connection): Forge {
  const { rest, paginate, request } = connect(connection);
  const here = { owner: connection.owner, repo: connection.repo };

  // One look-up a person, however many comments they have written.
  const roles = new Map<string, string[]>();

  const forge: Forge = {
    async issue(number) {
      const { data } = await rest.issues.get({ ...here, issue_number: number });
      const pull = data.pull_request && pullOf((await rest.pulls.get({ ...here, pull_number: number })).data);
      const text = { title: data.title, body: data.body ?? '' };
      return { number, ...text, author: personOf(data.user), open: data.state === 'open', ...(pull && { pull }) };
    },

    openIssue: async (text) => (await rest.issues.create({ ...here, ...text })).data.number,

    comments: async (issue_number) =>
      (await paginate(rest.issues.listComments, { ...here, issue_number, per_page: 100 })).map(commentOf),

    async edited({ node, created, updated }) {
      if (created !== updated || !connection.graphqlUrl) return created !== updated;
      // The timestamps miss an edit in the comment's first second.
      const answer = await request(`POST ${connection.graphqlUrl}`, {
        query: LAST_EDIT,
        variables: { id: node },
      }).catch(absent);
      // A server without GraphQL has only the timestamps.
      if (!answer) return false;
      const { data } = answer;
      if (data?.data?.node) return data.data.node.lastEditedAt !== null;
      throw new Refusal(
        200,
        `GitHub did not say whether a comment was edited: ${data?.errors?.[0]?.message}. Try again.`,
      );
    },

    post: async (issue_number, body) =>
      commentOf((await rest.issues.createComment({ ...here, issue_number, body })).data),

    async acknowledge(comment_id) {
      await rest.reactions.createForIssueComment({ ...here, comment_id, content: 'eyes' });
    },

    async roles(username) {
      if (!roles.has(username)) {
        const found = await rest.repos.getCollaboratorPermissionLevel({ ...here, username }).catch(absent);
        roles.set(username, found ? [found.data.role_name, found.data.permission] : []);
      }
      return roles.get(username) ?? [];
    },

    async inTeam(team, username) {
      const [org = '', team_slug = ''] = team.replace(/^@/, '').split('/');
      const found = await rest.teams.getMembershipForUserInOrg({ org, team_slug, username }).catch(absent);
      return found?.data.state === 'active';
    },

    async openPullFrom(branch) {
      const open = await paginate(rest.pulls.list, { ...here, state: 'open', head: `${here.owner}:${branch}` });
      // Gitea ignores the filter.
      return open.map(pullOf).find((pull) => pull.head.branch === branch && !pull.fork);
    },

    async propose(head, base, text) {
      const open = await forge.openPullFrom(head);
      if (open) return pullOf((await rest.pulls.update({ ...here, pull_number: open.number, ...text })).data);
      try {
        return pullOf((await rest.pulls.create({ ...here, head, base, ...text })).data);
      } catch (error) {
        // Another job may have opened it in the meantime.
        return (await forge.openPullFrom(head)) ?? Promise.reject(error);
      }
    },

    async reviewers(run_id) {
      const { data } = await rest.actions.getReviewsForRun({ ...here, run_id });
      return data.filter((review) => review.state === 'approved').map((review) => personOf(review.user));
    },
  };
  return forge;
}
