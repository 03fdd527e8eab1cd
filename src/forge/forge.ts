import type { ApprovalRules } from '../gate/policy.ts';
import type { Plan } from '../plan/plan.ts';

/** GitLab numbers issues and merge requests apart. Elsewhere they share their numbers, and either kind finds both. */
export interface ThreadId {
  kind: 'issue' | 'pull';
  id: number;
}

export interface CommentRef {
  thread: ThreadId;
  id: number;
}

export type Role = ApprovalRules['permission'];

export interface Person {
  login: string;
  bot: boolean;
}

/** Where a comment on a pull request's diff lies. */
export interface Inline {
  /** The same for all the comments of one discussion. */
  discussion: string;
  path: string;
  line?: number;
  /** The lines of the diff that it is about, where the forge gives them. */
  hunk?: string;
  resolved: boolean;
}

/** A comment in the conversation, the text of a review, or a comment on the diff. */
export interface Comment {
  /** Unique in the thread. It says nothing of the order. */
  id: number;
  /** Whatever else the adapter needs to find the comment again. */
  handle: string;
  url: string;
  author: Person;
  body: string;
  /** ISO 8601. */
  created: string;
  /** No earlier than the last edit, though other things move it too. */
  updated: string;
  review?: 'approved' | 'changes_requested' | 'commented';
  inline?: Inline;
}

export interface FailedJob {
  name: string;
  step?: string;
  url: string;
  /** As the forge gives it. Empty when it has expired. */
  log: string;
}

export interface PullRequest {
  id: number;
  url: string;
  open: boolean;
  fork: boolean;
  head: { branch: string; commit: string; isDefault: boolean };
  base: string;
  /** The repository's default branch, whose policy applies too. */
  defaultBranch?: string;
  /** The branch whose task and policy apply, where that is not the base. */
  policyBranch?: string;
}

export interface IssueText {
  title: string;
  body: string;
}

/** An issue or a pull request. */
export interface Issue extends ThreadId, IssueText {
  url: string;
  author: Person;
  open: boolean;
  pull?: PullRequest;
}

/** A file that differs from the base tree. One with no `object` is deleted, and a submodule has no `content`. */
export interface CommittedFile {
  path: string;
  mode: string;
  object?: string;
  content?(): Promise<Buffer>;
}

export interface ForgeCommits {
  /** Makes a commit that no branch has yet. */
  create(commit: {
    baseTree: string;
    files: CommittedFile[];
    parents: string[];
    message: string;
  }): Promise<{ commit: string; tree: string; verified: boolean }>;
  /** Never forces. */
  moveBranch(branch: string, commit: string, isNew: boolean): Promise<void>;
}

/** One repository's API. A request that fails throws a `ForgeError`. */
export interface Forge {
  issue(thread: ThreadId): Promise<Issue>;
  openIssue(text: IssueText): Promise<ThreadId>;
  /** The thread's part in the names of its state ref and its branch. */
  key(thread: ThreadId): string;

  /** Oldest first. Those of a pull request include its reviews and the comments on its diff. */
  comments(thread: ThreadId): Promise<Comment[]>;
  edited(comment: Comment): Promise<boolean>;
  post(thread: ThreadId, body: string): Promise<Comment>;
  /** Answers a comment on the diff, in its discussion. */
  replyTo(thread: ThreadId, comment: Comment, body: string): Promise<void>;
  /** Hides one of the runner's comments as outdated or, where the forge cannot, changes its text to `body`. */
  supersede(thread: ThreadId, comment: Comment, body: string): Promise<void>;
  /** Shows that the comment was heard. */
  acknowledge(thread: ThreadId, comment: Comment): Promise<void>;
  /** The commands written since that time and not yet acknowledged, oldest first. Absent where CI hears them all. */
  unheard?(since: number): Promise<CommentRef[]>;
  /** The text as every write sends it: without anything that the forge would execute. */
  sanitize(text: string): string;

  /** Undefined for somebody who has no access. */
  role(login: string): Promise<Role | undefined>;
  inTeam(team: string, login: string): Promise<boolean>;
  /** Says whose the token is, and throws if it lacks a right. Absent where only a write would tell. */
  checkToken?(): Promise<string>;
  /** Who released a job of the CI run through a protected environment. */
  releasedBy(run: number): Promise<Person[]>;
  /** The failed jobs of that CI run, or of the newest runs on that commit. At most `most`, since each log is a download. */
  failedJobs(of: { run: number } | { commit: string }, most: number): Promise<FailedJob[]>;

  /** A file of any repository on the same server. */
  readFile?(repository: string, path: string, ref: string): Promise<Buffer>;

  openPullFrom(branch: string): Promise<PullRequest | undefined>;
  /** Opens the branch's pull request, or updates the one that is open, which stays a draft or not as people left it. */
  propose(branch: string, base: string, text: IssueText & { draft?: boolean }): Promise<PullRequest>;
  addLabels(pull: PullRequest, labels: string[]): Promise<void>;
  /** Each is a login, or `org/team`. */
  requestReviews(pull: PullRequest, reviewers: string[]): Promise<void>;
  /** Absent where the forge does not sign the commits that it makes. */
  commits?: ForgeCommits;
  /** Why the forge may refuse a push that changes these paths. */
  pushRisks(paths: string[]): string[];
  /** Ends a plan's comment. It must never change for a plan, since the comment is checked word for word. */
  planFooter(plan: Plan): string;
}
