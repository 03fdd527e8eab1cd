import type { Listener } from '../events/event.js';
import type { Category } from '../gate/policy.js';
import type { Env } from '../os/env.js';
/** What every stage takes. Relative paths start from `cwd`. */
export interface StageOptions {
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
    /** Files that the caller writes while the stage runs, such as its log. They never count as changes. */
    ownFiles?: string[];
    cwd: string;
    env: Env;
    /** Cancels the stage. An abort reason of `SIGTERM` gives exit code 143. */
    signal?: AbortSignal;
    onEvent?: Listener;
    /** The clock that expiry goes by, in epoch milliseconds. */
    now?: () => number;
}
interface ReviewOptions {
    id: string;
    /** Who decides. Default: the CI's user, else git's, else the system's. A signature names its signer instead. */
    by?: string;
}
export interface ApproveOptions extends ReviewOptions {
    /** For the model. */
    note?: string;
    trust?: Category[];
    /** An SSH key to sign with. */
    key?: string;
}
export interface RejectOptions extends ReviewOptions {
    feedback?: string;
    /** Asks for no revision. */
    close?: boolean;
}
export interface EditOptions {
    /** A file with the changed fields: YAML, JSON or TOML, or a changed copy of plan.json. */
    from?: string;
    /** Lets a person change a file, where nothing else holds the changes. */
    editor?(file: string): Promise<void>;
}
export {};
