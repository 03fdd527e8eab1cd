import { type Config, loadConfig } from '../config/load.ts';
import type { Outcome } from '../core/result.ts';
import { requireGit } from '../git/git.ts';
import { createContext, type Invocation, newInvocation, type RunContext } from './context.ts';
import type { StageOptions } from './options.ts';
import { openStore, openTaskState, type TaskState } from './task-state.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

/** What a stage is given. A helper takes only the parts that it needs. */
export interface Run {
  context: RunContext;
  workspace: Workspace;
  taskState: TaskState;
}

export type StageFunction = (run: Run) => Promise<Outcome>;

export type ConfigLoader = (options: StageOptions) => Promise<Config>;

/** So that `runner approve` needs no `--model`. */
const withoutModel: ConfigLoader = (options) => loadConfig({ ...options, needsModel: false });

/** Only reads. A command that changes nothing can use it without `runStage`, and leaves no record. */
export async function openRun(
  options: StageOptions,
  load: ConfigLoader = withoutModel,
  invocation: Invocation = newInvocation('run'),
): Promise<Run> {
  const context = createContext(invocation, options, await load(options));
  const workspace = await openWorkspace(context, context.checkout);
  await requireGit(workspace.git);
  return { context, workspace, taskState: openTaskState(context, openStore(context, workspace.git)) };
}
