import { draftMarkOf } from '../draft.ts';
import type { Comment, Forge } from '../forge.ts';
import { connect, type GitHubApi, type GitHubConnection } from '../github/client.ts';
import { githubComments } from '../github/comments.ts';
import { githubForge } from '../github/forge.ts';
import { type GitHubServer, githubHost } from '../github/host.ts';
import { idAtForge, inlineOf, type RawInline, type RawReview, reviewOf } from '../github/records.ts';
import type { ForgeHost } from '../host.ts';

/** `position` is a line of the new file and `original_position` one of the old. The other is 0. */
interface GiteaInline extends RawInline {
  position: number;
  original_position: number;
  resolver: object | null;
}

/** Gitea lists the comments on a diff by review, and a discussion is all those on one line. */
async function reviewsOf({ rest, paginate, here }: GitHubApi, pull_number: number): Promise<Comment[]> {
  const all: RawReview[] = await paginate(rest.pulls.listReviews, { ...here, pull_number });
  const reviews = all.filter(({ state }) => state !== 'PENDING');
  const lists = reviews
    .filter((review) => review.comments_count)
    .map(({ id }) => rest.pulls.listCommentsForReview({ ...here, pull_number, review_id: id }));
  const onDiff = (await Promise.all(lists)).flatMap(({ data }) => data as unknown as GiteaInline[]);
  const placeOf = (raw: GiteaInline): string => `${raw.position}:${raw.original_position}:${raw.path}`;
  const resolved = onDiff.filter((raw) => raw.resolver).map(placeOf);
  const inline = onDiff.map((raw) => {
    const discussion = placeOf(raw);
    const line = raw.position || raw.original_position;
    return inlineOf(raw, { discussion, line, resolved: resolved.includes(discussion) });
  });
  return [...reviews.flatMap(reviewOf), ...inline];
}

/** Gitea shares most of GitHub's REST API. It has no GraphQL, and no protected environments. */
export function giteaForge(connection: GitHubConnection): Forge {
  const api = connect({ ...connection, graphqlUrl: undefined });
  const comments = githubComments(api, reviewsOf);
  const github = githubForge(connection, api);
  return {
    ...github,
    commits: undefined,
    async propose(branch, base, { title, body, draft }) {
      const open = await github.openPullFrom(branch);
      const before = open && (await github.issue({ kind: 'pull', id: open.id }));
      const mark = before ? draftMarkOf(before.title) : draft ? 'WIP: ' : '';
      return github.propose(branch, base, { title: mark + title, body });
    },
    ...comments,
    async replyTo({ id }, { inline }, body) {
      const [new_position, old_position] = inline?.discussion.split(':').map(Number) ?? [];
      const reply = { path: inline?.path ?? '', body, new_position, old_position };
      await api.rest.pulls.createReview({ ...api.here, pull_number: id, event: 'COMMENT', comments: [reply] });
    },
    acknowledge: (thread, comment) =>
      comments.acknowledge(thread, { ...comment, id: idAtForge(comment.id), inline: undefined }),
    releasedBy: async () => [],
    pushRisks: () => [],
  };
}

export const giteaHost = (server: GitHubServer): ForgeHost => ({
  ...githubHost(server, giteaForge),
  postIntervalMs: 0,
});
