import fs from 'node:fs';
import path from 'node:path';
import { simpleGit } from 'simple-git';
import { messageOf } from '../core/result.ts';
import type { Env } from '../os/env.ts';

export interface GitOptions {
  env?: Env;
  input?: string | Buffer;
}

export interface Git {
  root: string;
  /** What git printed, untrimmed. Throws on any exit code but 0. */
  run(args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** Undefined where `run` would throw. */
  try(args: string[], options?: GitOptions): Promise<string | undefined>;
}

/** Git must not run anything on the repository's behalf, nor leave a daemon behind. */
const SAFE_SETTINGS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.splitIndex': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
};

export const SAFE_GIT_ARGS: string[] = Object.entries(SAFE_SETTINGS).flatMap(([key, value]) => [
  '-c',
  `${key}=${value}`,
]);

/** Set by a git hook that called the runner, these would point our commands at another repository or index. */
const AMBIENT = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|CONFIG_PARAMETERS|DIFF_OPTS)$/;

const SILENCE_MS = 300_000;

/** The nearest folder, from `dir` up, that holds `.git`. */
export function findRoot(dir: string): string | undefined {
  if (fs.existsSync(path.join(dir, '.git'))) return fs.realpathSync(dir);
  return dir === path.dirname(dir) ? undefined : findRoot(path.dirname(dir));
}

export function openGit(root: string, env: Env, abort?: AbortSignal): Git {
  const base = Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && !AMBIENT.test(name)),
  );

  async function bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const variables = { ...base, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C', ...options.env };
    let output = Buffer.alloc(0);
    await simpleGit(root, {
      ...(abort && { abort }),
      timeout: { block: SILENCE_MS },
      // ssh and credential helpers can leave a daemon that holds the pipes open.
      completion: { onExit: /^(fetch|push|ls-remote)$/.test(args[0] ?? '') && 2000 },
      // The arguments are ours and the environment is the owner's, so simple-git's guards have nothing to guard.
      allowConfig: ['*'],
      allowEnvironment: Object.keys(variables),
      unsafe: { allowUnsafeConfigEnvCount: true },
      input: () => options.input,
      errors: (error, { exitCode, stdOut, stdErr }) => {
        output = Buffer.concat(stdOut);
        if (exitCode === 0) return error;
        const said =
          Buffer.concat([...stdErr, ...stdOut])
            .toString()
            .trim() || messageOf(error ?? `exit ${exitCode}`);
        return Buffer.from(`git ${args[0]} failed: ${said}`);
      },
    })
      .env(variables)
      .outputHandler((_command, stdout) => {
        // simple-git sleeps for 50 ms after a command that printed nothing.
        stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
      })
      .raw([...SAFE_GIT_ARGS, ...args]);
    return output;
  }

  const run: Git['run'] = async (args, options) => (await bytes(args, options)).toString();
  return { root, bytes, run, try: (args, options) => run(args, options).catch(() => undefined) };
}

/** For the commits that the runner makes, so that a machine with no git identity works. */
export const RUNNER_IDENTITY = {
  GIT_AUTHOR_NAME: 'gated-runner',
  GIT_AUTHOR_EMAIL: 'gated-runner@localhost',
  GIT_COMMITTER_NAME: 'gated-runner',
  GIT_COMMITTER_EMAIL: 'gated-runner@localhost',
};
