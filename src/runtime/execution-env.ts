import { agentWords } from '../config/agent.ts';
import { isOutcome, type Outcome, type SandboxLevel, type TreeName } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Mode } from '../gate/call.ts';
import { gitSettings } from '../git/settings.ts';
import { preloadModel } from '../model/open.ts';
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
  tree: TreeName;
  rules: WorkspaceRules;
  /** Runs in the workspace, which only act can write to. */
  shell: Shell;
  /** Runs the task's own commands: in the workspace in act, and in plan mode on a throw-away copy. */
  taskShell: Shell;
  signal: AbortSignal;
  closeWith(resource: { close?(): Promise<void> }): void;
  close(): Promise<unknown>;
}

export interface EnvironmentOptions {
  mode: Mode;
  /** The sandbox that the approved plan showed. */
  showed?: SandboxLevel;
  tree?: TreeName;
  signal?: AbortSignal;
}

/** Starts what a conversation will need, so that the SDK loads while git and the sandbox's probe run beside it. */
export function warmUp(context: RunContext, { git }: Workspace, mode: Mode): void {
  const spec = context.config.task.model?.[mode];
  void Promise.allSettled([probeFor(context), gitSettings(git), spec && preloadModel(spec)]);
}

export async function openEnvironment(
  context: RunContext,
  workspace: Workspace,
  { mode, showed, tree = 'workspace', signal = context.signal }: EnvironmentOptions,
): Promise<ExecutionEnv | Outcome> {
  const { options, config, checkout, redactor } = context;
  const [sandbox, rules, { credentials }] = await Promise.all([
    requireSandbox(context, showed),
    workspaceRules(context, workspace),
    gitSettings(workspace.git),
  ]);
  if (isOutcome(sandbox)) return sandbox;
  const { level } = sandbox;
  for (const secret of credentials) redactor.add(secret);

  const { task, policy } = config;
  const programs = task.agent && agentWords(task.agent);
  const forCommands = { pass: task.env, services: task.services, programs, limits: commandLimits(task.limits, policy) };
  // A shell takes a fork by the real workspace's paths, and keeps its own files and programs out of that.
  const paths = { ...rules, checkout, workspace: workspace.copy?.ancestors.at(-1) ?? workspace.root };
  function shellOn(name: TreeName, access: ShellOptions['access'], fork: ShellOptions['fork']): Shell {
    const emit: Emit = (event) => context.emit(event.type === 'connection' ? { ...event, tree: name } : event);
    return openShell({ ...paths, level, access, fork, env: options.env, ...forCommands, redactor, emit });
  }
  const shell = shellOn(tree, mode === 'act' ? 'write' : 'read', workspace.copy);
  const taskShell =
    mode === 'act' ? shell : shellOn('scratch', 'write', async (signal) => (await workspace.fork({ signal })).copy);
  const resources = new Set<{ close?(): Promise<void> }>([shell, taskShell]);

  function close(): Promise<unknown> {
    const open = [...resources];
    resources.clear();
    return Promise.allSettled(open.map((resource) => resource.close?.()));
  }
  const closeWith: ExecutionEnv['closeWith'] = (resource) => void resources.add(resource);
  return { mode, level, workspace, tree, rules, shell, taskShell, signal, closeWith, close };
}
