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
export interface Group {
  pid: number;
  exited: Promise<number>;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;
const GRACE_MS = 500;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a program to its end, and then ends whatever it left in its group. Keeps the first MiB of each stream. */
export async function runProcess(file: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { execa } = await import('./execa.ts');
  const child = execa(file, args, { ...DETACHED, cwd: options.cwd, env: options.env, input: options.input ?? '' });
  if (child.pid === undefined) {
    return { exit_code: 127, timed_out: false, stdout: '', stderr: (await child).originalMessage ?? '' };
  }
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const exit = await supervise({ pid: child.pid, exited: exitOf(child) }, options);
  // A process that left the group may hold the pipes open for ever.
  await atMost(GRACE_MS, child);
  return { ...exit, stdout: stdout(), stderr: stderr() };
}

/** execa's options for a process that `supervise` will look after. */
export const DETACHED = { detached: true, extendEnv: false, buffer: false, reject: false } as const;

/** Unlike execa's own promise, this does not wait for grandchildren that hold the pipes. */
export const exitOf = (child: NodeJS.EventEmitter): Promise<number> =>
  new Promise((resolve) => {
    child.once('exit', (code: number | null, signal: NodeJS.Signals) => {
      resolve(code ?? 128 + os.constants.signals[signal]);
    });
  });

/** Waits for the group's leader, stops it at the deadline or the signal, and leaves none of its group behind. */
export async function supervise(
  { pid, exited }: Group,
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

function signalGroup(pid: number, signal: NodeJS.Signals): void {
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
