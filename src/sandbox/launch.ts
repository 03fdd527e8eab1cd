import type { Git } from '../git/git.ts';
import type { Group } from '../os/process.ts';
import type { Variables } from './environment.ts';
import type { Keeper } from './keeper.ts';
import type { ShellOptions } from './shell.ts';

/** What a launcher is made from. */
export interface Site extends ShellOptions {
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
  keeper: Keeper;
  /** Aborted when the Shell closes. */
  signal: AbortSignal;
}

export interface Launch {
  script: string;
  /** Absolute, and in the workspace rather than in any copy of it. */
  cwd: string;
  env: Variables;
  /** The named pipe that takes stdout and stderr. */
  pipe: string;
  hosts?: string[];
  onRefusal(host: string, reason?: string): void;
}

/** Starts commands at one level of isolation. */
export type Launcher = (command: Launch) => Promise<Group>;

/** Why one command could not start: a fault that its author can fix. */
export class NotStarted extends Error {}
