import type { Env } from '../config/task.ts';
import type { Listener } from '../events/event.ts';

/** What every stage takes. Relative paths start from `cwd`. */
export interface Options {
  /** The task file. */
  task: string;
  /** Policy layers, added to those that the task names. */
  policy?: string[];
  /** `provider/name`, in place of the task's model. */
  model?: string;
  inputs?: Record<string, string>;
  /** What a person asked for, on top of the task's prompt. */
  request?: string;
  /** Answers every `ask` with allow, in the layers that do not set `approval_mode`. */
  yes?: boolean;
  workspace?: string;
  /** The run folder. */
  dir?: string;
  planFile?: string;
  approvalFile?: string;
  store?: 'folder' | 'git';
  cwd: string;
  env: Env;
  /** Cancels the stage. An abort reason of `SIGTERM` gives exit code 143. */
  signal?: AbortSignal;
  onEvent?: Listener;
  /** The clock that expiry goes by, in epoch milliseconds. */
  now?: () => number;
}
