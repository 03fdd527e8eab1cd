import { type Overview, show as showStage } from './commands/show.ts';
import type { Result } from './core/result.ts';
import type { ApproveOptions, EditOptions, RejectOptions, StageOptions } from './runtime/options.ts';
import * as stages from './stages/api.ts';

export { verifyTrail } from './audit/verify.ts';
export { exitCode, type Reason, type Result, type Status } from './core/result.ts';
export type { RunEvent } from './events/event.ts';
export type { Plan } from './plan/plan.ts';
export type { Overview };

/** `cwd` and `env` default to this process's. */
export type Options = Omit<StageOptions, 'cwd' | 'env'> & Partial<Pick<StageOptions, 'cwd' | 'env'>>;

const here = <Given extends Options>(options: Given): Given & StageOptions => ({
  ...options,
  cwd: options.cwd ?? process.cwd(),
  env: options.env ?? process.env,
});

/* These mirror the commands of the same names. None of them throws or prints: every end is a `Result`. */
export const plan = (options: Options): Promise<Result> => stages.plan(here(options));
export const ask = (options: Options & { question: string }): Promise<Result> => stages.ask(here(options));
export const approve = (options: Options & ApproveOptions): Promise<Result> => stages.approve(here(options));
export const reject = (options: Options & RejectOptions): Promise<Result> => stages.reject(here(options));
export const edit = (options: Options & EditOptions): Promise<Result> => stages.edit(here(options));
export const act = (options: Options): Promise<Result> => stages.act(here(options));
export const publish = (options: Options): Promise<Result> => stages.publish(here(options));
export const run = (options: Options): Promise<Result> => stages.run(here(options));
export const retry = (options: Options): Promise<Result> => stages.retry(here(options));
/** `runner continue`, whose name JavaScript reserves. */
export const resume = (options: Options): Promise<Result> => stages.resume(here(options));

/** Rejects when the task or the stored state cannot be read. */
export const show = (options: Options): Promise<Overview> => showStage(here(options));
