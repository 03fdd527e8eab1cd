import fs from 'node:fs';
import path from 'node:path';
import type { SimpleGit } from 'simple-git';
import { DISK_FULL, invalid, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { type GitCall, GitFailure, SAFE_CONFIG, withClient } from './client.ts';

export type GitOptions = Partial<Pick<GitCall, 'env' | 'config' | 'input' | 'remote' | 'onOutput'>>;

/** Each method throws a `GitFailure` on any exit code but 0, and a `StageError` if git had to be stopped. */
export interface Git {
  root: string;
  /** For what simple-git has a method for. */
  use<T>(task: (client: SimpleGit) => Promise<T>, options?: GitOptions): Promise<T>;
  /** For plumbing: what git printed, untrimmed. */
  run(args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** Undefined in place of a `GitFailure`. */
  try(args: string[], options?: GitOptions): Promise<string | undefined>;
  /** Another working tree or repository, by default under the same limits. */
  at(root: string, limits?: GitLimits): Git;
}

export interface GitLimits {
  signal?: AbortSignal;
  /** How long a call that starts now may take. */
  timeoutMs?(): number;
}

/** For a git that runs as one of the agent's commands. */
export const SAFE_GIT_ARGS: string[] = SAFE_CONFIG.flatMap((setting) => ['-c', setting]);

/** Set by a git hook that called the runner, these would point our commands at another repository or index. */
const AMBIENT = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|CONFIG_PARAMETERS|DIFF_OPTS)$/;

const LONGEST_CALL_MS = 10 * 60_000;

/** The first with `git apply --cached --3way`. */
const OLDEST = { major: 2, minor: 32 };

/** The nearest folder, from `dir` up, that holds `.git`. */
export function findRoot(dir: string): string | undefined {
  if (fs.existsSync(path.join(dir, '.git'))) return fs.realpathSync(dir);
  return dir === path.dirname(dir) ? undefined : findRoot(path.dirname(dir));
}

/** A `catch` handler for a question that git answers with its exit code. */
export function unlessFailed(error: unknown): undefined {
  if (!(error instanceof GitFailure) || DISK_FULL.test(error.message)) throw error;
}

export function openGit(root: string, env: Env, limit: AbortSignal | GitLimits = {}): Git {
  const { signal, timeoutMs }: GitLimits = limit instanceof AbortSignal ? { signal: limit } : limit;
  const inherited = Object.entries(env).filter(([name, value]) => value !== undefined && !AMBIENT.test(name));
  const base = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };

  const use: Git['use'] = (task, options) => {
    const time = Math.min(timeoutMs?.() ?? Infinity, LONGEST_CALL_MS);
    return withClient({ ...options, root, env: { ...base, ...options?.env }, signal, timeoutMs: time }, task);
  };

  const run: Git['run'] = (args, options) =>
    use((client) => client.raw(args), options).catch((error) => {
      if (error instanceof GitFailure) error.message = `git ${args[0]} failed: ${error.message}`;
      throw error;
    });

  async function bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await run(args, { ...options, onOutput: (chunk, stream) => stream === 'stdout' && chunks.push(chunk) });
    return Buffer.concat(chunks);
  }

  const attempt: Git['try'] = (args, options) => run(args, options).catch(unlessFailed);
  return { root, use, run, bytes, try: attempt, at: (other, limits) => openGit(other, env, limits ?? limit) };
}

export async function requireGit(git: Git): Promise<void> {
  const found = await git.use((client) => client.version()).catch(unlessFailed);
  if (found?.installed && (found.major - OLDEST.major || found.minor - OLDEST.minor) >= 0) return;
  const has = found?.installed ? `this is git ${found.major}.${found.minor}` : 'there is none on PATH';
  throw new StageError(
    invalid(`The runner needs git ${OLDEST.major}.${OLDEST.minor} or later, and ${has}. Install it.`),
  );
}

/** For the commits that the runner makes, so that a machine with no git identity works. */
export const RUNNER_IDENTITY = {
  GIT_AUTHOR_NAME: 'gated-runner',
  GIT_AUTHOR_EMAIL: 'gated-runner@localhost',
  GIT_COMMITTER_NAME: 'gated-runner',
  GIT_COMMITTER_EMAIL: 'gated-runner@localhost',
};
