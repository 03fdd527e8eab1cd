/* From what GitHub's API sends to the types that every forge shares. */
import type { Comment, Person, PullRequest } from '../forge.ts';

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
});
