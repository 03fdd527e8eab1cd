import path from 'node:path';
import { invalid, StageError } from '../core/result.ts';
import type { PullRequest } from '../forge/github/forge.ts';
import type { Git } from '../git/git.ts';
import { inside, realPath, remove, temporaryFolder } from '../os/files.ts';
import { openRemote } from '../publishing/remote.ts';
import type { StageOptions } from '../runtime/options.ts';

/**
 * Runs `work` with options that name the base branch's task and policies, in a worktree of that branch, where hooks
 * and MCP servers then run too. The run folder is kept out of the pull request's reach.
 */
export async function fromBase<Given extends StageOptions, Value>(
  git: Git,
  pull: PullRequest,
  options: Given,
  work: (trusted: Given) => Promise<Value>,
): Promise<Value> {
  const commit = await openRemote(git).fetchBranch(pull.base);
  if (!commit) throw new StageError(invalid(`The base branch ${pull.base} is gone. Give the pull request another.`));
  const temporary = (name: string): string => temporaryFolder(name, options.env.RUNNER_TEMP);
  const base = temporary('base');
  const cwd = realPath(options.cwd);
  const here = (file: string): string => path.resolve(cwd, file);
  const there = (file: string): string => path.resolve(base, inside(git.root, here(file)) ?? here(file));
  try {
    await git.run(['worktree', 'add', '--detach', base, commit]);
    return await work({
      ...options,
      cwd: base,
      workspace: base,
      task: there(options.task),
      // A built-in policy's name is not a path.
      policy: options.policy?.map((layer) => (/[./]/.test(layer) ? there(layer) : layer)),
      dir: options.dir ? here(options.dir) : temporary('run'),
      approvalFile: options.approvalFile && here(options.approvalFile),
    });
  } finally {
    remove(base);
    await git.try(['worktree', 'remove', '--force', base]);
  }
}

const untracked = async (git: Git): Promise<string[]> =>
  (await git.run(['ls-files', '-z', '--others', '--exclude-standard'])).split('\0').slice(0, -1);

/**
 * Runs `work` with the checkout at the pull request's head, where it finds what earlier steps installed. The checkout
 * is then put back, so that no later step runs the pull request's code by mistake.
 */
export async function atHead<T>(git: Git, pull: PullRequest, work: () => Promise<T>): Promise<T> {
  const commit = (await git.run(['rev-parse', 'HEAD'])).trim();
  if (commit === pull.head.commit) return work();
  const changed = (await git.run(['status', '--porcelain', '--untracked-files=no'])).trimEnd();
  if (changed) {
    const next = `Commit or restore them, so that the runner can check out pull request ${pull.number}.`;
    throw new StageError(invalid(`The checkout has uncommitted changes:\n${changed}\n${next}`));
  }
  const branch = (await git.try(['symbolic-ref', '--short', '-q', 'HEAD']))?.trim();
  const before = new Set(await untracked(git));
  await openRemote(git).fetch(pull.head.commit);
  await git.run(['checkout', '--quiet', '--detach', pull.head.commit]);
  try {
    return await work();
  } finally {
    await git.run(['checkout', '--quiet', '--force', branch ?? commit, '--']);
    for (const file of await untracked(git)) if (!before.has(file)) remove(path.join(git.root, file));
  }
}
