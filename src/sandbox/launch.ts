import type { Group } from '../workspace/process.ts';
import type { Variables } from './environment.ts';

export interface Launch {
  script: string;
  /** Absolute, and as the workspace is named outside any copy. */
  cwd: string;
  env: Variables;
  /** The named pipe that takes stdout and stderr. */
  pipe: string;
  hosts?: string[];
  onRefusal(host: string): void;
}

/** Starts commands at one level of isolation. */
export interface Launcher {
  launch(command: Launch): Promise<Group>;
  close?(): void;
}

/** Why one command could not start: a fault that its author can mend. */
export class NotStarted extends Error {}
