import type { RunOrigin } from '../core/provenance.js';
import type { Check, Outcome, Receipt, SandboxLevel, Stage, TreeName, Usage } from '../core/result.js';
interface AboutCall {
    call_id: string;
    tool_id: string;
    operation: 'get' | 'set';
    /** The command, path or URL that the call is about. */
    subject: string;
    /** A command's folder, if that is not the workspace. */
    cwd?: string;
    /** Set on the calls of a sub-agent, and of an outside agent. */
    agent?: string;
    /** An outside agent says so. The gate did not see the call, and the record is no evidence. */
    reported?: true;
    tree?: TreeName;
}
/** `baseline` is a check on the base alone, and `proof` one on the base with a diff's test files. */
export type CheckKind = 'setup' | 'when' | 'probe' | 'baseline' | 'verify' | 'proof';
/** A trail of version 0.1.0 has only the id and the revision. */
export interface AboutPlan {
    plan_id: string;
    revision: number;
    scope?: Record<'commands' | 'paths' | 'hosts' | 'tools', string[]>;
    requested_by?: string[];
    base_commit?: string;
}
export type EventBody = {
    type: 'session_start';
    session_id: string;
    stage: Stage;
    task: string;
    task_digest: string;
    policy_digest: string;
    origin?: RunOrigin;
    /** The digest of the trail of the stage before, where that ran on another machine. */
    previous_trail?: string;
    /** The job may write nothing to the forge, and a later one reports how it ended. */
    read_only?: boolean;
}
/** The task has opened an issue of its own. */
 | {
    type: 'thread';
    thread: string;
    thread_url: string;
}
/** The stage works on this plan, wherever it was made. */
 | ({
    type: 'plan_loaded';
} & AboutPlan) | ({
    type: 'plan_ready';
    summary: string;
} & AboutPlan) | {
    type: 'plan_edited';
    plan_id: string;
    by: string;
    fields: string[];
} | {
    type: 'approval';
    plan_id: string;
    by: string[];
    via: 'file' | 'signature' | 'comment' | 'standing';
    /** The standing approval's name, or where the comment is. */
    rule?: string;
    trust: string[];
    notes?: string[];
} | {
    type: 'approval_refused';
    plan_id?: string;
    by: string;
    reason: string;
} | {
    type: 'rejection';
    plan_id: string;
    by: string;
    feedback: string;
    closed: boolean;
} | {
    type: 'drift';
    from: string;
    to: string;
} | {
    type: 'sandbox';
    level: SandboxLevel;
} | {
    type: 'model_selected';
    model: string;
} | {
    type: 'model_request';
    iteration: number;
    usage: Usage;
    duration_ms: number;
    text: string;
    agent?: string;
} | {
    type: 'model_retry';
    attempt: number;
    wait_ms: number;
    error: string;
}
/** A command of the task, which its `check` ends, or an outside agent. */
 | {
    type: 'step_start';
    kind: CheckKind | 'agent';
    command: string;
    tree?: TreeName;
} | {
    type: 'context_compacted';
    tokens: number;
}
/** The final decision, recorded before the call runs. */
 | ({
    type: 'tool_call';
    decision: 'allow' | 'deny';
    rule: string;
    reason: string;
    source?: string;
} & AboutCall)
/** Follows each allowed call. `outcome` is a few words, such as "245 lines"; `preview` starts its output. */
 | ({
    type: 'tool_result';
    ok: boolean;
    outcome: string;
    preview: string;
    duration_ms: number;
} & AboutCall)
/** A command's refusals of one host make two records at most: the first, and one with the `repeats` that followed. */
 | {
    type: 'connection';
    host: string;
    port: number;
    allowed: boolean;
    reason?: string;
    repeats?: number;
    tree?: TreeName;
} | ({
    type: 'check';
    kind: CheckKind;
    duration_ms: number;
    tree?: TreeName;
} & Check)
/** The model's answer, which fits the task's `output` schema. */
 | {
    type: 'output';
    value: unknown;
} | {
    type: 'patch';
    digest: string;
    files: string[];
    deleted?: string[];
}
/** `audit_digest` is the one that the commit and the pull request carry. */
 | {
    type: 'published';
    branch: string;
    commit: string;
    pr_url?: string;
    audit_digest?: string;
    approved_by?: string[];
} | ({
    type: 'hook_delivery';
    kind: 'http' | 'command';
    duration_ms: number;
} & Receipt) | {
    type: 'warning';
    message: string;
} | ({
    type: 'session_end';
    plan_id?: string;
    usage: Usage;
    duration_ms: number;
    output?: unknown;
} & Outcome);
/** `ts` is ISO 8601. */
export type RunEvent = EventBody & {
    ts: string;
};
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, {
    type: Type;
}>;
export type Emit = (event: EventBody) => void;
/** Listeners are called in order and at once. One that throws stops the run. */
export type Listener = (event: RunEvent) => void;
export {};
