import type net from 'node:net';
import type { SandboxLevel } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Redactor } from '../events/redact.ts';
import type { CommandLimits, Policy } from '../gate/policy.ts';
import type { Env } from '../os/env.ts';
import type { Fork } from './fork.ts';

export interface ShellOptions {
  level: SandboxLevel;
  /** A real, absolute path. */
  workspace: string;
  /** The checkout, of which the workspace may be a worktree. */
  checkout?: string;
  access: 'read' | 'write';
  /**
   * Commands run in this fork, and paths in the workspace stand for the same paths in it. A function is called at the
   * first command, and the shell then disposes of the fork when it closes.
   */
  fork?: Fork | ((signal: AbortSignal) => Promise<Fork>);
  /** The runner's environment, of which commands get a harmless base and the names in `pass`. */
  env: Env;
  pass: string[];
  policy: Policy;
  /** Absolute paths that commands may not write, and that they may not read either. They must exist by then. */
  guarded: string[];
  hidden: string[];
  /** Ports of the host's loopback that sandboxed commands reach as localhost. */
  services?: number[];
  /** Programs and scripts that commands must find, also in a temporary folder. Names are looked up on the PATH. */
  programs?: string[];
  limits?: CommandLimits;
  redactor: Redactor;
  emit: Emit;
}

export interface CommandOptions {
  /** Relative to the workspace, or absolute. */
  cwd?: string;
  /** In seconds. */
  timeout?: number;
  signal?: AbortSignal;
  /**
   * The task's `hosts` are for its own commands, the plan's for the model's. With an empty list, every connection
   * is refused and reported. Leave it out for a command that only reads: it gets no proxy, and starts sooner.
   */
  hosts?: string[];
  /** More variables, for this command alone. Add secrets among them to the redactor. */
  env?: Record<string, string>;
  /** Its stdin. */
  input?: string;
  /** Takes its stdout as it comes, not redacted. The result's `output` is then stderr alone. */
  onStdout?(text: string): void;
}

export interface CommandResult {
  /** 128 plus the signal's number for a command that was killed, and 124 for one that ran out of time. */
  exit_code: number;
  timed_out: boolean;
  /** stdout and stderr together, redacted, with the middle cut out when long. */
  output: string;
  /** A file with more of the output, where `output` was cut. The agent may read it. */
  spill?: string;
  /** The hosts that it asked for and that `hosts` lacks. Where the policy refused one, `output` ends with why. */
  refused_hosts: string[];
  /** For a command that failed: the workspace's secret files, which it found empty or missing. */
  hidden_files?: string[];
}

export interface BackgroundCommand {
  /** The output since the last call, bounded like any other. */
  read(): string;
  done: Promise<CommandResult>;
  stop(): Promise<CommandResult>;
}

/** Runs scripts in a fresh bash each, with no terminal and no secrets, sandboxed where possible. */
export interface Shell {
  level: SandboxLevel;
  /** The folder that holds `spill` files. */
  spills: string;
  /** Gets ready for the first command, for example while the model thinks. A failure shows at that command. */
  warm(): void;
  run(script: string, options?: CommandOptions): Promise<CommandResult>;
  /** Like `run`, but with no deadline unless one is given. */
  start(script: string, options?: CommandOptions): Promise<BackgroundCommand>;
  /** A socket on a free port of the commands' loopback. The caller closes it. */
  listen(): Promise<net.Server>;
  /** Ends every process that it started, and removes its scratch files. */
  close(): Promise<void>;
}
