import type { Provenance } from './provenance.js';
export type Stage = 'plan' | 'approve' | 'reject' | 'edit' | 'claim' | 'act' | 'publish' | 'run' | 'retry' | 'continue' | 'ask' | 'mcp';
export declare const STATUSES: readonly ['planned', 'waiting', 'succeeded', 'no_changes', 'skipped', 'failed', 'invalid', 'not_approved', 'needs_approval', 'cancelled'];
declare const FAILURES: readonly ['verify', 'out_of_scope', 'incomplete', 'blocked', 'stuck', 'limit', 'model', 'mcp', 'sandbox', 'publish', 'internal'];
declare const REFUSALS: readonly ['missing', 'rejected', 'tampered', 'expired', 'stale', 'used', 'unauthorized'];
export declare const REASONS: readonly ["verify", "out_of_scope", "incomplete", "blocked", "stuck", "limit", "model", "mcp", "sandbox", "publish", "internal", "missing", "rejected", "tampered", "expired", "stale", "used", "unauthorized", "amendment", "question", "SIGINT", "SIGTERM"];
export type Status = (typeof STATUSES)[number];
export type FailureReason = (typeof FAILURES)[number];
export type RefusalReason = (typeof REFUSALS)[number];
export type Reason = (typeof REASONS)[number];
/**
 * How a stage ended. `summary` names the cause and the next step. A step that can end the stage returns
 * `Value | Outcome`, where `status` is the tag: no other value has that key, and what is read from outside is parsed.
 */
export interface Outcome {
    status: Status;
    reason?: Reason;
    summary: string;
    /** An earlier run ended like this, and nothing was tried again. */
    repeated?: boolean;
}
export type SandboxLevel = 'bubblewrap' | 'none';
export interface Usage {
    requests: number;
    /** Every input token, the cached ones included. */
    input_tokens: number;
    output_tokens: number;
    cache_read_tokens: number;
    cache_write_tokens: number;
    /** `null` when the price is unknown. */
    cost_usd: number | null;
}
export interface Denial {
    tool_id: string;
    /** The command, path or URL that the call was about. */
    subject: string;
    rule: string;
    /** The file and line of that rule. */
    source?: string;
    reason: string;
}
/** The user's checkout, the throw-away tree of probes and rehearsals, or the new fork that the checks run on. */
export type TreeName = 'workspace' | 'scratch' | 'clean';
/** A command that the runner itself ran: set-up, the precheck, a probe or a check. */
export interface Check {
    command: string;
    exit_code: number;
    /** The last lines that it printed. */
    output: string;
    /** Why it could not run properly, in which case its failure says nothing about the code. */
    problem?: string;
}
/** What became of one webhook delivery. */
export interface Receipt {
    id: string;
    event: string;
    /** The origin only, because the rest of a webhook's URL is often its secret. */
    url: string;
    delivered: boolean;
    attempts: number;
    http_status?: number;
    error?: string;
}
/** `result.json`. Its paths are absolute, except those in `changed`. */
export interface Result extends Outcome, Provenance {
    version: 1;
    stage: Stage;
    task: string;
    session_id: string;
    plan_id?: string;
    model?: string;
    changed: string[];
    denied: Denial[];
    checks: Check[];
    sandbox: SandboxLevel;
    usage: Usage;
    webhooks: Receipt[];
    duration_ms: number;
    plan_path?: string;
    patch_path?: string;
    report_path?: string;
    audit_path?: string;
    /** The hash of the trail's last record, for `runner audit verify --digest`. */
    audit_digest?: string;
    /** The in-toto statement of a published change. */
    attestation_path?: string;
    branch?: string;
    pr_url?: string;
    /** The model's answer, if the task has an `output` schema and the stage did not fail. */
    output?: unknown;
}
export declare const exitCode: ({ status, reason }: Outcome) => number;
export declare const failed: (reason: FailureReason, summary: string) => Outcome;
export declare const invalid: (summary: string) => Outcome;
export declare const refused: (reason: RefusalReason, summary: string) => Outcome;
export declare function cancelled(reason: unknown): Outcome;
/** Bad input, an outage or an abort. An expected end is returned instead. */
export declare class StageError extends Error {
    readonly outcome: Outcome;
    constructor(outcome: Outcome);
}
/** As Node says it, and as git does. */
export declare const DISK_FULL: RegExp;
export declare function outcomeOf(error: unknown): Outcome;
/** After an abort, report its reason and not the error that it caused. */
export declare const endedBy: (signal: AbortSignal) => (error: unknown) => Outcome;
export declare const isOutcome: (value: object) => value is Outcome;
export declare const messageOf: (error: unknown) => string;
export {};
