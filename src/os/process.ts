import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import os from 'node:os';
import type { Readable } from 'node:stream';
import type { Env } from './env.ts';

export interface ProcessOptions {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Env;
  input?: string | Uint8Array;
  /** In seconds. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface Exit {
  /** 124 for a process that ran out of time, 127 for one that could not start, 128 plus the number for a signal. */
  exit_code: number;
  timed_out: boolean;
}

export interface ProcessResult extends Exit {
  stdout: string;
  stderr: string;
}

/** A process that leads a group of its own. */
export interface ProcessGroup {
  pid: number;
  exited: Promise<number>;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;
const GRACE_MS = 500;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Why a program could not start. */
export class NotStarted extends Error {}

export interface StartOptions extends Pick<ProcessOptions, 'cwd' | 'env' | 'input'> {
  /** A descriptor that takes stdout and stderr in place of pipes. Then stdin is closed. */
  output?: number;
  /** Gives it a channel for Node's `process.send`, as descriptor 3. */
  ipc?: boolean;
}

export interface StartedProcess extends ProcessGroup {
  child: ChildProcessWithoutNullStreams;
  /** Settles once its pipes have ended too, which a grandchild can put off for ever. */
  closed: Promise<unknown>;
}

/** Starts a program in a group of its own, for `supervise` to look after. Throws `NotStarted`. */
export async function startProcess(file: string, args: string[], options: StartOptions): Promise<StartedProcess> {
  const { execa } = await import('./execa.ts');
  const { cwd, env, input, output, ipc = false } = options;
  const child = execa(file, args, {
    ...{ cwd, env, ipc, serialization: 'json', detached: true, extendEnv: false, buffer: false, reject: false },
    ...(input !== undefined && { input }),
    // execa takes any descriptor, though its types stop at 9.
    ...(output !== undefined && { stdio: ['ignore', output as 9, output as 9] }),
  });
  if (child.pid === undefined) throw new NotStarted((await child).originalMessage);
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + os.constants.signals[signal ?? 'SIGKILL']));
  });
  return { pid: child.pid, exited, child: child as ChildProcessWithoutNullStreams, closed: child };
}

/** Runs a program to its end, and then ends whatever it left in its group. Keeps the first MiB of each stream. */
export async function runProcess(file: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const started = await startProcess(file, args, { ...options, input: options.input ?? '' }).catch((error) => {
    if (error instanceof NotStarted) return error;
    throw error;
  });
  if (started instanceof NotStarted) return { exit_code: 127, timed_out: false, stdout: '', stderr: started.message };
  const [stdout, stderr] = [collect(started.child.stdout), collect(started.child.stderr)];
  const exit = await supervise(started, options);
  await atMost(GRACE_MS, started.closed);
  return { ...exit, stdout: stdout(), stderr: stderr() };
}

/** Waits for the group's leader, stops it at the deadline or the signal, and leaves none of its group behind. */
export async function supervise(
  { pid, exited }: ProcessGroup,
  { timeout = Infinity, signal }: Pick<ProcessOptions, 'timeout' | 'signal'>,
): Promise<Exit> {
  let timed_out = false;
  let force: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(pid, 'SIGTERM');
    force ??= setTimeout(signalGroup, GRACE_MS, pid, 'SIGKILL');
  };
  const expire = (): void => {
    timed_out = true;
    stop();
  };
  const deadline = setTimeout(expire, Math.min(timeout * 1000, LONGEST_TIMER_MS));
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();

  const code = await exited;
  clearTimeout(deadline);
  clearTimeout(force);
  signal?.removeEventListener('abort', stop);
  signalGroup(pid, 'SIGKILL');
  if (timed_out) return { exit_code: 124, timed_out };
  // A process that answers SIGTERM with exit 0 has still not done its work.
  return { exit_code: force && code === 0 ? 143 : code, timed_out };
}

/** Waits for the work, but no longer than `ms`. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // The group is already empty.
  }
}

function collect(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
  });
  return () => {
    stream.destroy();
    return Buffer.concat(chunks).toString('utf8', 0, MAX_OUTPUT_BYTES);
  };
}
