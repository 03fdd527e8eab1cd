import type { Folders } from '../shell/context.ts';
import type { Guard } from '../shell/part.ts';
import type { Category, Policy, Scope, Standing, Verdict } from './policy.ts';

export type Mode = 'plan' | 'act';

/** What a call would do. Paths are as the model gave them: absolute, `~/…`, or relative to the workspace. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string }
  | { kind: 'run'; script: string; cwd?: string; background?: boolean }
  /** A git command from the `git` tool group, without the leading `git`. */
  | { kind: 'git'; args: string[] }
  /** A web tool's read of a host. The search provider, being the owner's configuration, has no `host`. */
  | { kind: 'reach'; host?: string }
  | { kind: 'remember' }
  | { kind: 'mcp'; readOnly: boolean };

export interface Call {
  tool_id: string;
  effects: Effect[];
}

/** A path that makes a recursive read of its folder unsafe. */
export interface Hazard {
  path: string;
  /** A `link` leads to a secret or out of the workspace. A `name` has spaces or a leading dash, so the shell misreads it. */
  kind: 'secret' | 'link' | 'name';
  folder: boolean;
}

/** All that the gate may know of the file system. */
export interface Disk extends Folders {
  exists(path: string): boolean;
  hazards(): Hazard[];
  /** Whether git's configuration for the workspace holds a token or a password. */
  holdsGitCredentials(): boolean;
}

/** What an approval allows. */
export interface Approved extends Scope {
  /** The categories that the approver trusted. */
  trust: Category[];
  /** The envelopes of a standing approval, one a layer. */
  ceiling?: (Scope & Pick<Standing, 'diff_lines'>)[];
  /** The guards in `commands` that earlier calls have met, which `recordGuards` keeps up to date. */
  met?: Set<Guard>;
}

export interface GateContext {
  mode: Mode;
  policy: Policy;
  /** Real, absolute paths. */
  workspace: string;
  home: string;
  disk: Disk;
  /** Absolute paths that the agent may never write: the task, the policies, the run folder, hook scripts. */
  guarded: string[];
  /** Absolute paths that it may not read either: the run folder, the CI's command files. */
  hidden: string[];
  /** Absolute folders that it may read besides `paths.allow`, such as the one that holds long output. */
  readable?: string[];
  /** Whether commands run in a sandbox, which keeps secrets out of their sight. */
  sandboxed: boolean;
  /** Absent in plan mode. */
  approved?: Approved;
  /** Set, with `mode: 'act'` and no `approved`, while the model works on the scratch tree. `hosts` are the task's. */
  rehearsal?: { hosts: string[] };
  /** The commands that the task names: its probes in plan mode, its checks in act, and both in a rehearsal. */
  granted: string[];
}

export interface Decision {
  /** Only `allow` runs. `ask` is left where the approved plan did not cover the call. */
  decision: Verdict;
  class: 'read' | 'write' | 'floor';
  operation: 'get' | 'set';
  /** What decided, such as `floor`, `mode`, `plan` or `rules[2]`. */
  rule: string;
  /** The file and line of that rule. */
  source?: string;
  /** For the model and for people: the cause, and what may be done instead. */
  reason: string;
  /** The command is one of the task's probes, so it must run on the throw-away copy. */
  probe?: boolean;
  /** In act, all that it runs is among the task's checks, so it gets their network. */
  check?: boolean;
  /** The real paths of the single files that the call reads and writes, as far as they are known. */
  reads: string[];
  writes: string[];
  /** The rate limits that count this call. */
  rates: { key: string; per_minute: number; cooldown?: number; source: string }[];
}

/** A verdict on one step of a call, and where it came from. */
export type Ruling = Pick<Decision, 'decision' | 'rule' | 'source' | 'reason'>;

export const deny = (rule: string, reason: string, source?: string): Ruling => ({
  decision: 'deny',
  rule,
  reason,
  source,
});

/** The first refusal that a check finds among the items. */
export function firstOf<Item>(items: readonly Item[], check: (item: Item) => Ruling | undefined): Ruling | undefined {
  for (const item of items) {
    const refusal = check(item);
    if (refusal) return refusal;
  }
  return undefined;
}
