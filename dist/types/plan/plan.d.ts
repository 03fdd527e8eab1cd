import type { Check, SandboxLevel, Usage } from '../core/result.js';
import type { Limits, Scope } from '../gate/policy.js';
export type { Limits, Scope };
/** The model's part of a plan. */
export interface Draft extends Scope {
    summary: string;
    findings: string;
    steps: string[];
}
/** What the plan was made from. */
export interface Basis {
    /** Host and path of the remote; empty without one. */
    repository: string;
    commit: string;
    /** Blob hash of each uncommitted file, or `deleted`. */
    uncommitted: Record<string, string>;
    /** The files that the model read while planning. */
    read: string[];
    /** Blob hash of each file that it read or may write. A glob with very many files has one digest for them all. */
    files: Record<string, string>;
    /** A digest of every file but the plan and approval files themselves. */
    tree: string;
    /** Any other commit makes the plan stale, as on a pull request. */
    pinned: boolean;
    task: string;
    policy: string;
    instructions: string;
}
/** Why act paused, and what it asks for on top of the plan that was approved. */
export interface Amendment extends Scope {
    of: string;
    reason: string;
    budget: boolean;
}
export interface SavedWork {
    /** SHA-256 of the patch. */
    digest: string;
    files: string[];
    /** Lines added and removed. */
    lines: number;
    /** What has been done, for the conversation that picks it up. */
    note: string;
}
/** What the runner found when it checked a rehearsal's diff. The plan's `evidence` has the same checks on the base. */
export interface Rehearsal {
    /** Empty where they have not been run on this diff. */
    checks: Check[];
    /** The answer of a task with an `output` schema. */
    output?: unknown;
}
/** How a revision differs from the one that it replaces. */
export interface Revises {
    revision: number;
    /** What reviewers said of that one. */
    feedback: {
        by: string;
        text: string;
    }[];
    /** The fields of the model's part that changed. */
    fields: string[];
    /** From that revision's diff to this one's, in base64. Absent where it cannot be told, or is long. */
    patch?: string;
}
export type PlanRequest = Pick<Plan, 'inputs' | 'request' | 'requested_by'>;
export interface Plan extends Draft {
    version: 1;
    /** A digest of every other field. */
    id: string;
    /** Which renderer writes its comment. Absent means the first. */
    renderer?: 1 | 2;
    task: string;
    revision: number;
    /** What a reviewer types to approve it, up to the id. */
    approve_with: string;
    inputs: Record<string, string>;
    request: string;
    /** Who asked for it on a thread, for `approvals.self`. */
    requested_by: string[];
    checks: string[];
    evidence: Check[];
    risks: string[];
    /** What the policy and the task allow beyond this plan. */
    beyond: string[];
    /** All that act may do beyond the lists above, and what it may not, in sentences. */
    allows?: string[];
    sandbox: SandboxLevel;
    publish: 'pull_request' | 'push' | 'none';
    budget: Limits;
    expires: string;
    amendment?: Amendment;
    question?: string;
    /** Work done so far, which act restores before it goes on. */
    work?: SavedWork & {
        patch?: string;
    };
    /** Set when `work` is the whole of the change, which act applies exactly. */
    rehearsal?: Rehearsal;
    /** The outside agent that did the work, whose calls the gate did not see. */
    agent?: string;
    /** The checks' verdict on the base with only the diff's test files. */
    proof?: 'fails_without_change' | 'passes_without_change';
    revises?: Revises;
    setup?: string[];
    setup_env?: string[];
    services?: number[];
    /** The branch that the result will be put on. */
    target?: string;
    /** Who planned, what that cost, and the address of the CI run. */
    planner?: {
        model: string;
        usage: Usage;
        run?: string;
    };
    /** How many people must approve. */
    approvals?: number;
    /** The comment that approves it may shorten the id, or leave it out. */
    short?: true;
    basis: Basis;
}
