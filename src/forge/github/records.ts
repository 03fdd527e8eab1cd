/* From what GitHub's API sends to the types that every forge shares. */
import type { Comment, Inline, Person, PullRequest } from '../forge.ts';

type RawUser = { login: string; type?: string; id?: number } | null;

/** A deleted account counts as a bot, and so does Gitea's own user, whose id is negative. */
export const personOf = (user: RawUser | undefined): Person => ({
  login: user?.login ?? 'ghost',
  bot: !user || user.type === 'Bot' || user.login.endsWith('[bot]') || (user.id ?? 0) < 0,
});

interface RawComment {
  id: number;
  node_id: string;
  html_url: string;
  user: RawUser;
  body?: string;
  created_at: string;
  updated_at: string;
}

export const commentOf = (raw: RawComment): Comment => ({
  id: raw.id,
  handle: raw.node_id,
  url: raw.html_url,
  author: personOf(raw.user),
  body: raw.body ?? '',
  created: raw.created_at,
  updated: raw.updated_at,
});

/** Reviews and comments on the diff are numbered apart from other comments, and from each other. */
export const reviewId = (id: number): number => -2 * id;
export const inlineId = (id: number): number => -2 * id - 1;
export const idAtForge = (id: number): number => (id < 0 ? Math.floor(-id / 2) : id);

export interface RawReview extends Omit<RawComment, 'created_at' | 'updated_at'> {
  state: string;
  submitted_at?: string;
  /** Only Gitea has these two. */
  updated_at?: string;
  comments_count?: number;
}

const VERDICTS: Record<string, Comment['review']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
  COMMENTED: 'commented',
  REQUEST_CHANGES: 'changes_requested',
  COMMENT: 'commented',
};

/** Nothing for a review that is pending or dismissed, or that has only comments on the diff. */
export function reviewOf(raw: RawReview): Comment[] {
  const { state, submitted_at: created_at = '', updated_at = created_at } = raw;
  const review = VERDICTS[state];
  if (!review || !raw.body) return [];
  return [{ ...commentOf({ ...raw, created_at, updated_at }), id: reviewId(raw.id), review }];
}

export interface RawInline extends RawComment {
  path: string;
  diff_hunk: string;
}

export const inlineOf = (raw: RawInline, place: Pick<Inline, 'discussion' | 'line' | 'resolved'>): Comment => ({
  ...commentOf(raw),
  id: inlineId(raw.id),
  inline: { ...place, path: raw.path, hunk: raw.diff_hunk },
});

interface RawBranch {
  ref: string;
  sha: string;
  repo: { id?: number; full_name?: string; default_branch?: string } | null;
}

interface RawPull {
  number: number;
  html_url: string;
  state: string;
  head: RawBranch;
  base: RawBranch;
}

export const pullOf = ({ number, html_url, state, head, base }: RawPull): PullRequest => ({
  id: number,
  url: html_url,
  open: state === 'open',
  fork: !head.repo || head.repo.id !== base.repo?.id || head.repo.full_name !== base.repo?.full_name,
  head: { branch: head.ref, commit: head.sha, isDefault: head.ref === head.repo?.default_branch },
  base: base.ref,
  defaultBranch: base.repo?.default_branch,
});
