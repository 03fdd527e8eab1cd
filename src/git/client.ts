import { randomUUID } from 'node:crypto';
import { GitError, type SimpleGit, type SimpleGitOptions, simpleGit } from 'simple-git';
import { failed, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { atMost, LONGEST_TIMER_MS } from '../os/process.ts';
import { killProcessesWith } from '../os/process-tree.ts';

export interface GitCall {
  root: string;
  env: Env;
  /** Settings, as `key=value`. */
  config?: string[];
  input?: string | Buffer;
  signal?: AbortSignal;
  timeoutMs: number;
  /** It talks to a remote. */
  remote?: boolean;
  /** Gets what git prints, as it comes. */
  onOutput?(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
}

/** Git ran, and ended with a code other than 0. */
export class GitFailure extends GitError {
  readonly exitCode: number;

  constructor(exitCode: number, output: string) {
    super(undefined, output || `exit ${exitCode}`);
    this.exitCode = exitCode;
  }
}

/** Git must not run anything on the repository's behalf, leave a daemon behind, or stop over a file's line ends. */
export const SAFE_CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
];

/** Git's children inherit this variable, which finds them even after git has gone. */
const MARKER = 'GATED_RUNNER_GIT_CALL';
/** How long git has to remove its lock files after SIGINT. */
const CLEAN_UP_MS = 200;

/** By itself, simple-git takes a failure that prints nothing for a success. */
const errors: SimpleGitOptions['errors'] = (error, { exitCode, stdOut, stdErr }) =>
  exitCode === 0 ? error : new GitFailure(exitCode, String(Buffer.concat([...stdErr, ...stdOut])).trim());

function createClient({ root, env, config = [], input, remote, onOutput }: GitCall, abort: AbortSignal): SimpleGit {
  return simpleGit(root, {
    config: [...SAFE_CONFIG, ...config],
    abort,
    errors,
    // Without any, git would wait on its stdin.
    input: () => input || Buffer.alloc(0),
    // ssh and credential helpers can leave a daemon that holds the pipes open.
    completion: { onExit: remote ? 2000 : false },
    // The settings are ours and the environment is the owner's.
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true },
  })
    .env(env)
    .outputHandler((_command, stdout, stderr) => {
      stdout.on('data', (chunk) => onOutput?.(chunk, 'stdout'));
      stderr.on('data', (chunk) => onOutput?.(chunk, 'stderr'));
      // Without this, simple-git sleeps for 50 ms after a command that printed nothing.
      stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
    });
}

function timedOut({ remote, timeoutMs }: GitCall): StageError {
  const next = remote ? 'Check that the remote answers.' : "Look for a filter in git's settings that does not end.";
  return new StageError(failed('limit', `Git was stopped after ${Math.ceil(timeoutMs / 1000)} s. ${next}`));
}

/** Gives `task` a client. At the timeout or the signal, git and all that it started are ended. */
export async function withClient<T>(call: GitCall, task: (client: SimpleGit) => Promise<T>): Promise<T> {
  call.signal?.throwIfAborted();
  const id = randomUUID();
  const controller = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });
  const running = task(createClient({ ...call, env: { ...call.env, [MARKER]: id } }, controller.signal));
  const cancel = (): void => controller.abort(call.signal?.reason);
  const timer = setTimeout(() => controller.abort(timedOut(call)), Math.min(call.timeoutMs, LONGEST_TIMER_MS));
  call.signal?.addEventListener('abort', cancel);
  try {
    return await Promise.race([running, stopped]);
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener('abort', cancel);
    if (controller.signal.aborted) {
      await atMost(CLEAN_UP_MS, Promise.allSettled([running]));
      killProcessesWith(`${MARKER}=${id}`);
    }
  }
}
