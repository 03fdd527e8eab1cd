/* Each stage as one call. A stage's code loads when it is called, so that a command pays only for its own. */
import { loadConfig } from '../config/load.ts';
import type { Result } from '../events/result.ts';
import type { Approving, Editing, Options, Rejecting } from './options.ts';
import { runStage } from './session/session.ts';

export const plan = (options: Options): Promise<Result> =>
  runStage('plan', options, async (session) => (await import('./plan.ts')).planStep(session), loadConfig);

export const approve = (options: Options & Approving): Promise<Result> =>
  runStage('approve', options, async (session) => (await import('./decide.ts')).approveStep(session, options));

export const reject = (options: Options & Rejecting): Promise<Result> =>
  runStage('reject', options, async (session) => (await import('./decide.ts')).rejectStep(session, options));

export const edit = (options: Options & Editing): Promise<Result> =>
  runStage('edit', options, async (session) => (await import('./edit.ts')).editStep(session, options));

export const act = (options: Options): Promise<Result> =>
  runStage('act', options, async (session) => (await import('./act.ts')).actStep(session));

export const publish = (options: Options): Promise<Result> =>
  runStage('publish', options, async (session) => (await import('./publish.ts')).publishStep(session));

export const run = (options: Options): Promise<Result> =>
  runStage('run', options, async (session) => (await import('./run.ts')).runStep(session), loadConfig);

export const retry = (options: Options): Promise<Result> =>
  runStage('retry', options, async (session) => (await import('./recover.ts')).recoverStep(session, 'retry'));

export const resume = (options: Options): Promise<Result> =>
  runStage('continue', options, async (session) => (await import('./recover.ts')).recoverStep(session, 'continue'));
