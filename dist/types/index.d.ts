import { type Overview } from './commands/show.js';
import type { Result } from './core/result.js';
import type { ApproveOptions, EditOptions, RejectOptions, StageOptions } from './runtime/options.js';
export { verifyTrail } from './audit/verify.js';
export { exitCode, type Reason, type Result, type Status } from './core/result.js';
export type { RunEvent } from './events/event.js';
export type { Plan } from './plan/plan.js';
export type { Overview };
/** `cwd` and `env` default to this process's. */
export type Options = Omit<StageOptions, 'cwd' | 'env'> & Partial<Pick<StageOptions, 'cwd' | 'env'>>;
export declare const plan: (options: Options) => Promise<Result>;
export declare const ask: (options: Options & {
    question: string;
}) => Promise<Result>;
export declare const approve: (options: Options & ApproveOptions) => Promise<Result>;
export declare const reject: (options: Options & RejectOptions) => Promise<Result>;
export declare const edit: (options: Options & EditOptions) => Promise<Result>;
export declare const act: (options: Options) => Promise<Result>;
export declare const publish: (options: Options) => Promise<Result>;
export declare const run: (options: Options) => Promise<Result>;
export declare const retry: (options: Options) => Promise<Result>;
/** `runner continue`, whose name JavaScript reserves. */
export declare const resume: (options: Options) => Promise<Result>;
/** Rejects when the task or the stored state cannot be read. */
export declare const show: (options: Options) => Promise<Overview>;
