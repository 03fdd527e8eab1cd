import { type BudgetTracker, overLimit } from '../agent/budget.ts';
import { isOutcome, type Outcome, type SandboxLevel, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import { gitSettings } from '../git/settings.ts';
import { preloadModel } from '../model/open.ts';
import { LONGEST_TIMER_MS } from '../os/process.ts';
import { commandLimits } from '../plan/budget.ts';
import { openShell } from '../sandbox/open.ts';
import type { Shell, ShellOptions } from '../sandbox/shell.ts';
import type { RunContext } from './context.ts';
import { type WorkspaceRules, workspaceRules } from './gate-context.ts';
import { probeFor, requireSandbox } from './sandbox-level.ts';
import type { Workspace } from './workspace.ts';

/** Where a stage runs commands. Nothing that is started in it outlives `close`. */
export interface ExecutionEnv {
  mode: Mode;
  level: SandboxLevel;
  workspace: Workspace;
  rules: WorkspaceRules;
  /** Runs in the workspace, which only act can write to. */
  shell: Shell;
  /** Runs the task's own commands: in the workspace in act, and in plan mode on a throw-away copy. */
  taskShell: Shell;
  /** Aborts on cancellation, at the budget's deadline, and on `abort`. */
  signal: AbortSignal;
  abort(outcome: Outcome): void;
  closeWith(resource: { close?(): Promise<void> }): void;
  close(): Promise<unknown>;
}

export interface EnvironmentOptions {
  mode: Mode;
  /** The sandbox that the approved plan showed. */
  showed?: SandboxLevel;
  budget?: BudgetTracker;
}

/** Starts what a conversation will need, so that the SDK loads while git and the sandbox's probe run beside it. */
export function warmUp(context: RunContext, { git }: Workspace, mode: Mode): void {
  const spec = context.config.task.model?.[mode];
  void Promise.allSettled([probeFor(context), gitSettings(git), spec && preloadModel(spec)]);
}

export async function openEnvironment(
  context: RunContext,
  workspace: Workspace,
  { mode, showed, budget }: EnvironmentOptions,
): Promise<ExecutionEnv | Outcome> {
  const { options, config, checkout, redactor, emit } = context;
  const [sandbox, rules, { credentials }] = await Promise.all([
    requireSandbox(context, showed),
    workspaceRules(context, workspace),
    gitSettings(workspace.git),
  ]);
  if (isOutcome(sandbox)) return sandbox;
  const { level } = sandbox;
  for (const secret of credentials) redactor.add(secret);

  const { task, policy } = config;
  const forCommands = { pass: task.env, services: task.services, limits: commandLimits(task.limits, policy) };
  const shellOn = (access: ShellOptions['access'], fork: ShellOptions['fork']): Shell =>
    openShell({ ...rules, checkout, level, access, fork, env: options.env, ...forCommands, redactor, emit });
  const shell = shellOn(mode === 'act' ? 'write' : 'read', workspace.copy);
  const taskShell =
    mode === 'act' ? shell : shellOn('write', async (signal) => (await workspace.fork({ signal })).copy);
  const resources = new Set<{ close?(): Promise<void> }>([shell, taskShell]);

  const controller = new AbortController();
  const abort = (outcome: Outcome): void => controller.abort(new StageError(outcome));
  const left = budget && Math.min(Math.max(0, budget.deadline - Date.now()), LONGEST_TIMER_MS);
  const timer = budget && setTimeout(abort, left, overLimit('minutes', budget.limits)).unref();
  const signal = AbortSignal.any([context.signal, controller.signal]);
  context.gitLimits.deadline = budget?.deadline;

  function close(): Promise<unknown> {
    clearTimeout(timer);
    if (!signal.aborted) context.gitLimits.deadline = undefined;
    const open = [...resources];
    resources.clear();
    return Promise.allSettled(open.map((resource) => resource.close?.()));
  }
  const closeWith: ExecutionEnv['closeWith'] = (resource) => void resources.add(resource);
  return { mode, level, workspace, rules, shell, taskShell, signal, abort, closeWith, close };
}
