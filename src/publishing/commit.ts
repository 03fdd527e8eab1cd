import path from 'node:path';
import { stripHidden } from '../core/plain.ts';
import { type Git, RUNNER_IDENTITY } from '../git/git.ts';
import { remove, temporaryFolder } from '../os/files.ts';

const SUBJECT_CHARS = 72;

/** A commit message is not Markdown, so what would close an issue, mention somebody or skip CI is spelt otherwise. */
const DEFUSED: [RegExp, string][] = [
  [/\s+/g, ' '],
  [/@/g, ''],
  [/(?:#|GH-|\/(?:issues|work_items|pull|merge_requests)\/)(?=\d)/gi, ' no. '],
  [/\[/g, '('],
  [/]/g, ')'],
  [/\*{3}| +/g, ' '],
];

/** The first sentence of a plan's summary, as the title of a commit or a pull request. */
export function subjectOf(summary: string): string {
  const line = DEFUSED.reduce((text, [pattern, safe]) => text.replace(pattern, safe), stripHidden(summary)).trim();
  const sentence = [...(line.split(/(?<!\bno|\be\.g|\bi\.e)\.(?: |$)/)[0] || 'Carry out the plan')];
  return sentence.length > SUBJECT_CHARS ? `${sentence.slice(0, SUBJECT_CHARS - 1).join('')}…` : sentence.join('');
}

/** The tree of `commit` with the patch applied in an index of its own, or undefined when the patch does not fit. */
export async function patched(
  git: Git,
  commit: string,
  patch: Buffer,
  ...flags: string[]
): Promise<string | undefined> {
  const folder = temporaryFolder('index');
  const env = { GIT_INDEX_FILE: path.join(folder, 'index') };
  try {
    await git.run(['read-tree', commit], { env });
    const apply = ['apply', '--cached', '--whitespace=nowarn', '--no-ignore-whitespace', ...flags];
    if (patch.length > 0 && (await git.try(apply, { env, input: patch })) === undefined) return undefined;
    return (await git.run(['write-tree'], { env })).trim();
  } finally {
    remove(folder);
  }
}

/** `author` is `Name <address>`. The committer is always the runner, which is how it knows its commits. */
export interface CommitText {
  message: string;
  author?: string;
}

export async function commitTree(git: Git, tree: string, parents: string[], text: CommitText): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const [, name, address] = /^(.+) <(.+)>$/.exec(text.author ?? '') ?? [];
  const env = { ...RUNNER_IDENTITY, ...(name && { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: address }) };
  return (await git.run(args, { input: text.message, env })).trim();
}

/** Ours, and GitHub's for a commit that it made and signed. */
const COMMITTERS = [`<${RUNNER_IDENTITY.GIT_COMMITTER_EMAIL}>`, 'GitHub <noreply@', 'GitHub Enterprise <'];

/** The newest commit on the branch that the runner made with these trailers. One that a person amended is theirs. */
export async function ownCommit(git: Git, tip: string, ...trailers: string[]): Promise<string | undefined> {
  const filter = [
    '-F',
    '--all-match',
    ...COMMITTERS.map((committer) => `--committer=${committer}`),
    ...trailers.map((line) => `--grep=${line}`),
  ];
  const log = await git.run(['rev-list', '--first-parent', '--parents', '-1', ...filter, tip]);
  const [commit, , joined] = log.trim().split(' ');
  return joined ?? (commit || undefined);
}

/**
 * A commit that takes a branch from `tip` to the new result without force. The runner's last result gives way to
 * `result`, and whatever people have changed since is kept. Undefined if their changes do not fit.
 */
export async function joinBranch(
  git: Git,
  { tip, trailer }: Record<'tip' | 'trailer', string>,
  result: string,
  text: CommitText,
): Promise<string | undefined> {
  if ((await git.try(['merge-base', '--is-ancestor', tip, result])) !== undefined) return result;
  const last = await ownCommit(git, tip, trailer);
  const theirs = last && (await git.bytes(['diff-tree', '-r', '-p', '--binary', '--full-index', last, tip]));
  const tree = theirs && (await patched(git, result, theirs, '--3way'));
  return tree ? commitTree(git, tree, [tip, result], text) : undefined;
}
