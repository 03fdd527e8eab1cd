/* Each stage as one call. A stage's code loads when it is called, so that a command pays only for its own. */
import { loadConfig } from '../config/load.ts';
import type { Result } from '../core/result.ts';
import type { ApproveOptions, EditOptions, RejectOptions, StageOptions } from '../runtime/options.ts';
import type { Recovery } from './plan.ts';
import { runStage } from './session/session.ts';
import { whereItWas } from './session/worktree.ts';

export const plan = (options: StageOptions): Promise<Result> =>
  runStage('plan', options, async (session) => (await import('./plan.ts')).planStep(session), loadConfig);

export const approve = (options: StageOptions & ApproveOptions): Promise<Result> =>
  runStage('approve', options, async (session) => (await import('./decide.ts')).approveStep(session, options));

export const reject = (options: StageOptions & RejectOptions): Promise<Result> =>
  runStage('reject', options, async (session) => (await import('./decide.ts')).rejectStep(session, options));

export const edit = (options: StageOptions & EditOptions): Promise<Result> =>
  runStage(
    'edit',
    options,
    whereItWas(async (session) => (await import('./edit.ts')).editStep(session, options)),
  );

export const act = (options: StageOptions): Promise<Result> =>
  runStage('act', options, async (session) => (await import('./act.ts')).actStep(session));

export const publish = (options: StageOptions): Promise<Result> =>
  runStage('publish', options, async (session) => (await import('./publish.ts')).publishStep(session));

export const run = (options: StageOptions): Promise<Result> =>
  runStage('run', options, async (session) => (await import('./run.ts')).runStep(session), loadConfig);

const recover = (how: Recovery, options: StageOptions): Promise<Result> =>
  runStage(
    how,
    options,
    whereItWas(async (session) => (await import('./recover.ts')).recoverStep(session, how)),
  );

export const retry = (options: StageOptions): Promise<Result> => recover('retry', options);

export const resume = (options: StageOptions): Promise<Result> => recover('continue', options);
