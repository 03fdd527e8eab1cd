import fs from 'node:fs';
import path from 'node:path';
import type { ToolRuntime } from '../agent/call.ts';
import { createLoopDetector } from '../agent/loop-detector.ts';
import type { Task } from '../config/task.ts';
import type { GateContext } from '../gate/call.ts';
import { createRateLimiter } from '../gate/rate.ts';
import type { Shell } from '../sandbox/shell.ts';
import { openTools } from '../tools/open.ts';
import type { Toolset } from '../tools/tool.ts';
import type { RunContext } from './context.ts';
import type { ExecutionEnv } from './execution-env.ts';

/** A worktree has no ignored files, so a server that lives in one, as under node_modules, is started from the checkout. */
function locateServers({ config, checkout }: RunContext, root: string): Task['mcp_servers'] {
  const found = (word: string): string => {
    const [here, there] = [path.resolve(root, word), path.resolve(checkout, word)];
    return word.includes('/') && !fs.existsSync(here) && fs.existsSync(there) ? there : word;
  };
  const located = Object.entries(config.task.mcp_servers).map(([name, server]) => [
    name,
    'command' in server ? { ...server, command: found(server.command), args: server.args.map(found) } : server,
  ]);
  return Object.fromEntries(located);
}

async function openServers(context: RunContext, { workspace, signal }: ExecutionEnv): Promise<Toolset> {
  const { config, env, emit, redactor, checkout } = context;
  if (Object.keys(config.task.mcp_servers).length === 0) return { tools: [] };
  const { openMcpServers } = await import('../mcp/client.ts');
  const cwd = workspace.worktree ? workspace.root : checkout;
  return openMcpServers(locateServers(context, cwd), { env, cwd, emit, redactor, signal });
}

/** The tools of the task and its MCP servers, behind the gate. They close with the environment. */
export async function openToolRuntime(
  context: RunContext,
  environment: ExecutionEnv,
  { approved, rehearsal, probe }: Pick<GateContext, 'approved' | 'rehearsal'> & { probe?: Shell['run'] },
): Promise<ToolRuntime> {
  const { env, config, folder, emit, redactor, hooks } = context;
  const { task, policy } = config;
  const { mode, level, rules, shell, taskShell, signal } = environment;
  const own = await openTools({ task, policy, env, dir: folder.dir, emit, redactor });
  environment.closeWith(own);
  // An outside agent, which works before approval, would never call them.
  const servers = task.agent && !approved ? { tools: [] } : await openServers(context, environment);
  environment.closeWith(servers);

  const granted = [...(mode === 'act' ? task.verify : []), ...(mode === 'plan' || rehearsal ? task.probes : [])];
  const readable = [shell.spills, taskShell.spills, ...(environment.workspace.copy?.stores ?? [])];
  return {
    tools: [...own.tools, ...servers.tools],
    own,
    gate: { ...rules, mode, sandboxed: level !== 'none', approved, rehearsal, granted, readable },
    context: {
      mode: rehearsal ? 'plan' : mode,
      workspace: rules.workspace,
      home: rules.home,
      locate: environment.workspace.copy?.locate,
      shell,
      hosts: (approved ?? rehearsal)?.hosts ?? [],
      checkHosts: task.hosts,
      probe: probe ?? ((script, how) => taskShell.run(script, { ...how, hosts: task.hosts })),
      seen: new Map(),
      redactor,
      signal,
    },
    rates: createRateLimiter(Date.now),
    tree: environment.tree,
    read: new Set(),
    created: new Set(),
    detectLoop: createLoopDetector(),
    hooks,
    emit,
    redactor,
  };
}
