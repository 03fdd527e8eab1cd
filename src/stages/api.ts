/* Each stage as one call. A stage's code loads when it is called, so that a command pays only for its own. */
import { loadConfig } from '../config/load.ts';
import type { Result } from '../core/result.ts';
import type { ApproveOptions, EditOptions, RejectOptions, StageOptions } from '../runtime/options.ts';
import type { StageFunction } from '../runtime/run.ts';
import { runStage } from '../runtime/run-stage.ts';
import type { Recovery } from './plan.ts';
import { inLastWorkspace, inWorktree, onFetchedBase } from './worktree.ts';

export const plan = (options: StageOptions): Promise<Result> =>
  runStage('plan', options, async (run) => (await import('./plan.ts')).plan(run), loadConfig);

export const ask = (options: StageOptions & { question: string }): Promise<Result> =>
  runStage('ask', options, async (run) => (await import('./ask.ts')).ask(run, options.question), loadConfig);

export const approve = (options: StageOptions & ApproveOptions): Promise<Result> =>
  runStage('approve', options, async (run) => (await import('./approve.ts')).approve(run, options));

export const reject = (options: StageOptions & RejectOptions): Promise<Result> =>
  runStage('reject', options, async (run) => (await import('./reject.ts')).reject(run, options));

export function edit(options: StageOptions & EditOptions): Promise<Result> {
  const stage: StageFunction = async (run) => (await import('./edit.ts')).edit(run, options);
  return runStage('edit', options, (run) => inLastWorkspace(run, stage));
}

export const act = (options: StageOptions): Promise<Result> =>
  runStage('act', options, async (run) => (await import('./act.ts')).act(run));

export const publish = (options: StageOptions): Promise<Result> =>
  runStage('publish', options, async (run) => (await import('./publish.ts')).publish(run));

const tick: StageFunction = async (run) => {
  const { tick, whyWait } = await import('./run.ts');
  if (run.context.config.task.publish === 'none') return tick(run);
  return (await onFetchedBase(run, whyWait)) ?? inWorktree(run, tick);
};

export const run = (options: StageOptions): Promise<Result> => runStage('run', options, tick, loadConfig);

function recover(how: Recovery, options: StageOptions): Promise<Result> {
  const stage: StageFunction = async (run) => (await import('./recover.ts')).recover(run, how);
  return runStage(how, options, (run) => inLastWorkspace(run, stage));
}

export const retry = (options: StageOptions): Promise<Result> => recover('retry', options);

export const resume = (options: StageOptions): Promise<Result> => recover('continue', options);
