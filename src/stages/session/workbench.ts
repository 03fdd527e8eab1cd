import fs from 'node:fs';
import path from 'node:path';
import type { ToolRuntime } from '../../agent/call.ts';
import type { Task } from '../../config/task.ts';
import { failed, type SandboxLevel, StageError } from '../../core/result.ts';
import type { GateContext, Mode } from '../../gate/call.ts';
import type { Layer, Policy } from '../../gate/policy.ts';
import { createRateLimiter } from '../../gate/rate.ts';
import { gitSettings } from '../../git/settings.ts';
import { preloadModel } from '../../model/open.ts';
import { openShell } from '../../sandbox/open.ts';
import { probeSandbox } from '../../sandbox/probe.ts';
import type { Shell, ShellOptions } from '../../sandbox/shell.ts';
import { openTools } from '../../tools/open.ts';
import type { Toolset } from '../../tools/tool.ts';
import type { Session } from './session.ts';
import { placeOf, type WorkspaceRules } from './situation.ts';

/** Where a stage runs commands. */
export interface Workbench {
  mode: Mode;
  level: SandboxLevel;
  place: WorkspaceRules;
  /** The workspace, which only act can write to. */
  shell: Shell;
  /** Where the task's own commands run: the workspace in act, and in plan mode a throw-away copy. */
  trial: Shell;
  /** All that `close` must end. */
  open: Pick<Toolset, 'close'>[];
  close(): Promise<unknown>;
}

/** The strictest that any layer asks for. */
export const sandboxSetting = (policy: Policy): Layer['sandbox'] =>
  (['required', 'auto'] as const).find((setting) => policy.some((layer) => layer.sandbox === setting)) ?? 'off';

/** The level in force. `needed` is the level that the approved plan showed. */
async function sandboxLevel(session: Session, needed?: SandboxLevel): Promise<SandboxLevel> {
  const setting = sandboxSetting(session.config.policy);
  const { level, problem = '' } = await probeSandbox(setting, session.env);
  const demand =
    setting === 'required'
      ? 'The policy requires a sandbox'
      : needed === 'bubblewrap' && 'The approved plan showed a sandbox';
  if (level === 'none' && demand)
    throw new StageError(failed('sandbox', `${demand}, and there is none here. ${problem}`));
  if (session.events.some((event) => event.type === 'sandbox')) return level;
  session.emit({ type: 'sandbox', level });
  if (level === 'none' && setting === 'auto') {
    session.emit({ type: 'warning', message: `There is no sandbox, so commands run with your rights. ${problem}` });
  }
  return level;
}

/** Starts what a conversation will need, so that the SDK loads while git and the sandbox's probe run beside it. */
export function warmUp({ config, env, git }: Session, mode: Mode): void {
  const spec = config.task.model?.[mode];
  void Promise.allSettled([
    probeSandbox(sandboxSetting(config.policy), env),
    gitSettings(git),
    spec && preloadModel(spec),
  ]);
}

/** Nothing that `body` starts on the workbench outlives it. */
export async function withWorkbench<Value>(
  session: Session,
  { mode, needed }: { mode: Mode; needed?: SandboxLevel },
  body: (bench: Workbench) => Promise<Value>,
): Promise<Value> {
  const { options, config, checkout, redactor, emit } = session;
  const [level, place, { credentials }] = await Promise.all([
    sandboxLevel(session, needed),
    placeOf(session),
    gitSettings(session.git),
  ]);
  for (const secret of credentials) redactor.add(secret);
  const shellFor = (access: 'read' | 'write', fork?: ShellOptions['fork']): Shell =>
    openShell({ ...place, checkout, level, access, fork, env: options.env, pass: config.task.env, redactor, emit });
  const shell = shellFor(mode === 'act' ? 'write' : 'read');
  const fork: ShellOptions['fork'] = async (signal) =>
    (await import('../../sandbox/fork.ts')).createFork(place.workspace, { ...place, level, env: options.env, signal });
  const trial = mode === 'act' ? shell : shellFor('write', fork);
  const open: Workbench['open'] = [...new Set([shell, trial])];
  const close = (): Promise<unknown> => Promise.allSettled(open.splice(0).map((one) => one.close?.()));
  return body({ mode, level, place, shell, trial, open, close }).finally(close);
}

/** A worktree has no ignored files, so a server that lives in one, as under node_modules, is started from the checkout. */
function serversFor({ config, checkout, workspace }: Session): Task['mcp_servers'] {
  const found = (word: string): string => {
    const [here, there] = [path.resolve(workspace, word), path.resolve(checkout, word)];
    return word.includes('/') && !fs.existsSync(here) && fs.existsSync(there) ? there : word;
  };
  const located = Object.entries(config.task.mcp_servers).map(([name, server]) => [
    name,
    'command' in server ? { ...server, command: found(server.command), args: server.args.map(found) } : server,
  ]);
  return Object.fromEntries(located);
}

/** The tools of the task and its MCP servers, behind the gate. */
export async function openDesk(
  session: Session,
  bench: Workbench,
  { approved, signal }: Pick<GateContext, 'approved'> & { signal: AbortSignal },
): Promise<ToolRuntime> {
  const { env, config, folder, checkout, emit, redactor, hooks } = session;
  const { task, policy } = config;
  const { mode, level, place, shell, trial } = bench;
  const own = await openTools({ task, policy, env, dir: folder.dir, emit, redactor });
  const tools = [...own.tools];
  bench.open.push(own);
  if (Object.keys(task.mcp_servers).length > 0) {
    const { openMcpServers } = await import('../../mcp/client.ts');
    const servers = await openMcpServers(serversFor(session), {
      env,
      cwd: session.worktree ? session.workspace : checkout,
      emit,
      redactor,
      signal,
    });
    tools.push(...servers.tools);
    bench.open.push(servers);
  }
  const granted = mode === 'act' ? task.verify : task.probes;
  const probe: Shell['run'] = (script, how) => trial.run(script, { ...how, hosts: task.hosts });
  return {
    tools,
    own,
    situation: {
      ...place,
      mode,
      sandboxed: level !== 'none',
      approved,
      granted,
      readable: [shell.spills, trial.spills],
    },
    context: {
      mode,
      workspace: place.workspace,
      home: place.home,
      shell,
      hosts: approved?.hosts ?? [],
      probe,
      seen: new Map(),
      signal,
    },
    rates: createRateLimiter(Date.now),
    read: new Set(),
    hooks,
    emit,
    redactor,
  };
}
