import { absent } from '../error.ts';
import type { Comment, Forge } from '../forge.ts';
import type { GitHubApi } from './client.ts';
import { commentOf, idAtForge, inlineOf, reviewOf } from './records.ts';

const LAST_EDIT = 'query ($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }';

const HIDE =
  'mutation ($id: ID!) { minimizeComment(input: { subjectId: $id, classifier: OUTDATED }) { clientMutationId } }';

/** What REST does not tell: which discussions are resolved, and when a review was edited. */
const REVIEW_STATE = `query ($owner: String!, $repo: String!, $id: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $id) {
    reviews(last: 100) { nodes { id lastEditedAt } }
    reviewThreads(last: 100) { nodes { isResolved comments(first: 1) { nodes { id } } } }
  } }
}`;

interface ReviewState {
  reviews: { nodes: { id: string; lastEditedAt: string | null }[] };
  reviewThreads: { nodes: { isResolved: boolean; comments: { nodes: { id: string }[] } }[] };
}

async function reviewsOf({ rest, paginate, graphql, here }: GitHubApi, id: number): Promise<Comment[]> {
  const pull = { ...here, pull_number: id, per_page: 100 };
  const [reviews, onDiff] = await Promise.all([
    paginate(rest.pulls.listReviews, pull),
    paginate(rest.pulls.listReviewComments, pull),
  ]);
  if (reviews.length + onDiff.length === 0) return [];
  const answer = await graphql<{ repository: { pullRequest: ReviewState } }>(REVIEW_STATE, { ...here, id });
  const state = answer?.repository.pullRequest;
  const edits = new Map(state?.reviews.nodes.map((review) => [review.id, review.lastEditedAt]));
  const resolved = state?.reviewThreads.nodes.filter((one) => one.isResolved).map((one) => one.comments.nodes[0]?.id);
  return [
    ...reviews.flatMap((raw) => reviewOf({ ...raw, updated_at: edits.get(raw.node_id) ?? undefined })),
    ...onDiff.map((raw) => {
      const first = onDiff.find((other) => other.id === raw.in_reply_to_id) ?? raw;
      const line = first.line ?? first.original_line;
      return inlineOf(raw, { discussion: `${first.id}`, line, resolved: resolved?.includes(first.node_id) ?? false });
    }),
  ];
}

type CommentApi = Pick<Forge, 'comments' | 'edited' | 'post' | 'replyTo' | 'supersede' | 'acknowledge'>;

export function githubComments(api: GitHubApi, readReviews = reviewsOf): CommentApi {
  const { rest, paginate, graphql, here } = api;
  return {
    async comments({ kind, id }) {
      const [said, reviews] = await Promise.all([
        paginate(rest.issues.listComments, { ...here, issue_number: id, per_page: 100 }),
        kind === 'pull' ? readReviews(api, id).catch(absent) : [],
      ]);
      // Times go by the second. In a tie the review comes first, since a command often follows one at once.
      const all = [...(reviews ?? []), ...said.map(commentOf)];
      return all.sort((a, b) => Date.parse(a.created) - Date.parse(b.created));
    },

    /** The timestamps miss an edit in the comment's first second, and a reaction moves them. */
    async edited({ handle, created, updated }) {
      const answer = await graphql<{ node: { lastEditedAt: string | null } | null }>(LAST_EDIT, { id: handle });
      return answer ? answer.node?.lastEditedAt !== null : created !== updated;
    },

    post: async ({ id }, body) =>
      commentOf((await rest.issues.createComment({ ...here, issue_number: id, body })).data),

    async replyTo({ id }, { inline }, body) {
      const comment_id = Number(inline?.discussion);
      await rest.pulls.createReplyForReviewComment({ ...here, pull_number: id, comment_id, body });
    },

    async supersede(_, { id, handle }, body) {
      if (!(await graphql(HIDE, { id: handle }))) await rest.issues.updateComment({ ...here, comment_id: id, body });
    },

    /** A review takes no reaction. */
    async acknowledge(_, { id, review, inline }) {
      const reaction = { ...here, comment_id: idAtForge(id), content: 'eyes' as const };
      if (inline) await rest.reactions.createForPullRequestReviewComment(reaction);
      else if (!review) await rest.reactions.createForIssueComment(reaction);
    },
  };
}
