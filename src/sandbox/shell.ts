import type { SandboxLevel } from '../events/result.ts';

export interface CommandOptions {
  /** Relative to the workspace, or absolute. */
  cwd?: string;
  /** In seconds. */
  timeout?: number;
  signal?: AbortSignal;
  /** The task's `hosts` are for its own commands, the plan's for the model's. None by default. */
  hosts?: string[];
}

export interface CommandResult {
  /** 128 plus the signal's number for a command that was killed, and 124 for one that ran out of time. */
  exit_code: number;
  timed_out: boolean;
  /** stdout and stderr together, redacted, with the middle cut out when long. */
  output: string;
  /** A file with more of the output, where `output` was cut. The agent may read it. */
  spill?: string;
  /** The hosts that it asked for and was refused. */
  refused_hosts: string[];
}

export interface BackgroundCommand {
  /** The output since the last call, bounded like any other. */
  read(): string;
  done: Promise<CommandResult>;
  stop(): Promise<CommandResult>;
}

/** Runs scripts in a fresh bash each, with stdin closed and no secrets, sandboxed where possible. */
export interface Shell {
  level: SandboxLevel;
  /** The folder that holds `spill` files. */
  spills: string;
  run(script: string, options?: CommandOptions): Promise<CommandResult>;
  start(script: string, options?: CommandOptions): Promise<BackgroundCommand>;
  /** Ends every process that it started, and removes its scratch files. */
  close(): Promise<void>;
}
