import type net from 'node:net';
import type { Git } from '../git/git.ts';
import type { ProcessGroup } from '../os/process.ts';
import type { Variables } from './environment.ts';
import type { Fork } from './fork.ts';
import type { Reaper } from './reaper.ts';
import type { ShellOptions } from './shell.ts';

/** What a launcher is made from. */
export interface LauncherOptions extends ShellOptions {
  /** With a fork, `workspace` is its root. */
  fork?: Fork;
  /** The Shell's own folder, and three folders in it. Commands may read `spills`, and never see `control`. */
  scratch: string;
  control: string;
  spills: string;
  temp: string;
  /** The real home folder, or a new one where there is none. */
  home: string;
  /** For the programs that the runner itself starts. */
  PATH: string;
  git: Git;
  reaper: Reaper;
  /** Aborted when the Shell closes. */
  signal: AbortSignal;
}

export interface LaunchRequest {
  script: string;
  /** Absolute. */
  cwd: string;
  env: Variables;
  /** The named pipe that takes stderr, and stdout unless that has its own. */
  pipe: string;
  stdout?: string;
  /** A file beside the pipes. */
  stdin?: string;
  hosts?: string[];
  onRefusal(host: string, reason?: string): void;
}

/** Starts commands at one level of isolation. */
export interface Launcher {
  /** Throws `NotStarted` for a fault that the command's author can fix. */
  launch(command: LaunchRequest): Promise<ProcessGroup>;
  listen(): Promise<net.Server>;
  /** How many processes of its own it adds to each command. */
  overhead: number;
  /** The secret files of the workspace that it hides. */
  hiddenFiles: string[];
}
