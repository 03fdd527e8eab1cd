import type { Outcome } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import type { CommentCommand } from './command.ts';
import type { CommentRef, Forge, IssueText, Person, ThreadId } from './forge.ts';
import type { ForgeHost } from './host.ts';

export interface ForgeEvent {
  name: string;
  payload: unknown;
}

/** What an event asks of the runner. */
export interface Trigger {
  /** `own` is the issue that the task keeps. */
  thread?: ThreadId | 'own';
  /** Without a comment: `plan` makes a new plan, `act` makes none, and `due` takes whichever step is due. */
  step: 'plan' | 'act' | 'due';
  request?: string;
  /** Who asked. A schedule has nobody. */
  sender?: Person;
  /** The step was named, so nothing may follow it. */
  only?: boolean;
  /** The forge lets only a writer cause the event. */
  byWriter?: boolean;
  /** `id` is the `Comment`'s, and `command` comes from `commandOrHint`. */
  comment?: { id: number; command: CommentCommand; edited?: boolean };
  /** When it happened, for an event that often arrives with others: opened, labelled and assigned. */
  at?: string;
  /** The CI run whose failure caused the event. */
  failedRun?: number;
  /** The thread's text when the event happened. Its author may have changed it since. */
  seen?: IssueText;
}

export const skipped = (summary: string): Outcome => ({ status: 'skipped', summary });

/** The CI run that this process is a job of. */
export interface CiRun {
  id: number;
  /** Goes up when the run is started again. */
  attempt: number;
  /** The same in all its jobs and attempts. Leases are held under it. */
  name: string;
  url: string;
}

export interface ForgeOptions {
  signal?: AbortSignal;
  /** Told of each wait before it starts. */
  onWait?: (message: string) => void;
}

/** A forge and its CI, as far as the job's variables tell of them. Only `open` loads an API client. */
export interface Platform {
  ci?: CiRun;
  /** The job's variables, with those that let git use the token. */
  env: Env;
  trigger(event: ForgeEvent): Promise<Trigger | Outcome>;
  /** The comment that the job was started for, where that is only a hint. */
  announced?(): CommentRef | Outcome | undefined;
  /** The API of the repository at `remote`, a host and a path, unless a variable names another. Undefined without access. */
  open(remote: string, options: ForgeOptions): Promise<Forge | undefined>;
  /** The API across repositories, which needs no checkout. Undefined without access. */
  host(options: ForgeOptions): Promise<ForgeHost | undefined>;
  /** What to set when `open` finds no access. */
  noAccess: string;
}
