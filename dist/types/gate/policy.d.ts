/** What a plan may do. */
export interface Scope {
    commands: string[];
    /** Globs of the files that it may write, relative to the workspace. */
    paths: string[];
    hosts: string[];
    /** MCP tools that are not read-only. */
    tools: string[];
}
export interface Limits {
    iterations: number;
    tool_calls_per_iteration: number;
    tokens: number;
    cost_usd?: number;
    minutes: number;
}
/** For each command, with all that it starts. No approval raises them, so they are no part of a budget. */
export interface CommandLimits {
    memory_mb?: number;
    processes?: number;
}
export type Verdict = 'allow' | 'ask' | 'deny';
export declare const CATEGORIES: readonly ['bash', 'write', 'memory', 'git'];
export type Category = (typeof CATEGORIES)[number];
export declare const AGENT_PRESETS: readonly ['claude', 'codex', 'gemini'];
/** What a policy's `agents` may list. `command` stands for any command. */
export declare const AGENT_NAMES: readonly ["claude", "codex", "gemini", "command"];
export type AgentName = (typeof AGENT_NAMES)[number];
export interface Rule {
    tool_id: string;
    operation: string;
    command?: string;
    decision: Verdict;
    reason?: string;
    per_minute?: number;
}
/** A standing approval, or envelope: a plan wholly inside it needs no reviewer. */
export interface Standing extends Scope {
    name: string;
    /** ISO 8601. */
    expires: string;
    /** An fnmatch pattern for the task's name. */
    task: string;
    budget: Partial<Limits>;
    /** Most lines that the patch may add and remove. */
    diff_lines?: number;
}
export interface ApprovalRules {
    permission: 'read' | 'triage' | 'write' | 'maintain' | 'admin';
    /** With either list set, an approver must also be on one of them. A team is `org/slug`. */
    users: string[];
    teams: string[];
    count: number;
    self: boolean;
    forks: boolean;
    /** A comment may shorten a plan's id, or leave it out. */
    short?: boolean;
    /** In seconds. */
    expires: number;
    drift: 'relevant' | 'none';
    /** The text of the allowed-signers file, so that the policy's digest covers it. */
    signers?: string;
    /** The categories that an approver may `--trust`. */
    trust: Category[];
    standing: Standing[];
}
/** One policy file, with its defaults filled in. */
export interface Settings {
    approval_mode: Verdict;
    rules: Rule[];
    default_by_operation: {
        get?: Verdict;
        set?: Verdict;
    };
    default_decision: Verdict;
    confirm: Record<Category, boolean>;
    plan_mode: {
        shell_allowlist?: string[];
        operators: 'parse' | 'reject';
        mcp: 'read_only' | 'all';
        rehearse?: boolean;
    };
    paths: {
        allow: string[];
        protected: string[];
        secret: string[];
    };
    command_blacklist: string[];
    /** `cooldown` is in seconds. */
    rate_limit?: {
        per_minute: number;
        cooldown?: number;
    };
    limits: Partial<Limits> & CommandLimits & {
        daily_cost_usd?: number;
    };
    network: {
        allow: string[];
        private: string[];
    };
    sandbox: 'auto' | 'required' | 'off';
    /** fnmatch patterns over `provider/name`. Without it, any model may be used. */
    models?: string[];
    /** The outside agents that a task may use. Without it, none. */
    agents?: AgentName[];
    approvals: ApprovalRules;
}
export interface Layer extends Settings {
    /** Where a key such as `['rules', 0]` was set: `policy.yaml:4`, or the policy's name alone for a default. */
    source(key: readonly (string | number)[]): string;
}
/** Each layer decides by itself, and the strictest answer wins. Never empty. */
export type Policy = readonly Layer[];
