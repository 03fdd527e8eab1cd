import type { Outcome, Result } from '../core/result.js';
import type { ApprovalRules, Category } from '../gate/policy.js';
import { type Spent } from '../plan/budget.js';
import type { Plan, PlanRequest, SavedWork } from '../plan/plan.js';
import type { Holder } from '../store/holder.js';
export type Phase = 
/** Nothing has been planned. */
'empty'
/** Planning found nothing to do. */
 | 'idle' | 'proposed' | 'rejected' | 'closed' | 'acting'
/** Act failed or was interrupted; `retry` and `continue` start from here. */
 | 'stopped' | 'done' | 'published';
/** One person's approval, as `runner approve` records it. */
export interface Approval {
    by: string;
    at: string;
    note: string;
    trust: Category[];
    signature?: string;
}
/** The approvals that were checked at their source and found to be enough. */
export interface Grant {
    by: string[];
    via: 'file' | 'signature' | 'comment' | 'standing';
    /** The standing approval's name, or where the comment is. */
    rule?: string;
    notes: string[];
    trust: Category[];
    /** A standing approval's limit on the patch. */
    diff_lines?: number;
}
/** What a planning was asked and has spent, so that it can be taken up again. */
export interface PlanningRecord extends PlanRequest {
    base: string;
    spent: Spent;
    /** What a rehearsal has done so far. */
    work?: SavedPatch;
}
export interface Lease {
    stage: 'plan' | 'act';
    holder: Holder;
    /** ISO 8601. A holder that lives renews it. */
    until: string;
    /** The holder works in a disposable worktree. */
    worktree?: boolean;
    planning?: PlanningRecord;
}
export interface SavedPatch extends SavedWork {
    /** In base64. */
    patch: string;
    /** Where HEAD was when it was saved, which tells the agent's own commits from other people's. */
    head?: string;
    /** The content of the Git LFS pointers that the patch adds, in base64. */
    lfs?: Record<string, string>;
}
/** How an act ended, with what a later job needs to publish it. */
export interface ActRecord extends Outcome, Partial<Pick<Result, 'checks' | 'denied' | 'sandbox' | 'model'>> {
    /** The run report, in Markdown. */
    report?: string;
    /** The commit under the patch when the checks ran. */
    checked_on?: string;
    /** It stopped before the agent did anything, as when the model's service is down. */
    not_started?: boolean;
}
export interface Publication {
    branch: string;
    commit: string;
    /** Of the plan. */
    revision?: number;
    /** The commit that it was built on. */
    base?: string;
    pr_url?: string;
    /** The trail's digest that the commit carries. */
    audit_digest?: string;
}
/** A planning that failed. */
export interface Setback extends Pick<ActRecord, 'not_started'> {
    outcome: Outcome;
    planning?: PlanningRecord;
}
/** The part of a policy layer that says whose approvals count. */
export type ApproverRules = Pick<ApprovalRules, 'permission' | 'users' | 'teams' | 'count' | 'self' | 'short'>;
/** What outlives a plan. */
export interface TaskHistory {
    /** When the last planning began, in ISO 8601. */
    planned_at?: string;
    /** The file that it was planned from, relative to the checkout. */
    task_file?: string;
    /** The digest of the last stage's audit trail. */
    trail?: string;
    /** Of that stage's policy. Only `runner queue` reads it, and it grants nothing. */
    approvers?: ApproverRules[];
}
/** All that outlives a job. */
export interface State {
    version: 1;
    phase: Phase;
    /** The latest revisions, oldest first. The last is the current plan. */
    revisions: Plan[];
    /** The id of every earlier revision, so that none can come back as a file. */
    retired: string[];
    /** Of the current plan. Only a shared store keeps them; a folder has approval.json. */
    approvals: Approval[];
    /** What reviewers have said since the last act, oldest first. */
    feedback: {
        plan_id: string;
        by: string;
        text: string;
    }[];
    lease?: Lease;
    grant?: Grant;
    spent: Spent;
    /** The work that the current plan names, which `retry` goes back to. */
    approved_work?: SavedPatch;
    /** The latest work. */
    work?: SavedPatch;
    acted?: ActRecord;
    /** The latest, which is of an earlier plan unless the phase is `published`. */
    publication?: Publication;
    /** A scheduled task's own issue, and the comments that have been dealt with. */
    thread?: {
        issue?: number;
        handled?: number[];
    };
    /** A digest of the commit, task, policy and inputs at which act ended or the plan was closed. */
    base?: string;
    setback?: Setback;
    history?: TaskHistory;
    /** The last planning or act was in a disposable worktree, so whatever takes it up must be too. */
    worktree?: boolean;
}
export declare const EMPTY: State;
export declare const currentPlan: (state: State) => Plan | undefined;
export declare const mustPublish: (state: State) => boolean;
/** The diff that can be approved, or else what a failed rehearsal or an act has saved. */
export declare const latestWork: ({ phase, setback, work }: State) => SavedPatch | undefined;
