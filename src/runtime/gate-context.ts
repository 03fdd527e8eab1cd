import path from 'node:path';
import { expandKnown } from '../config/env.ts';
import type { Disk, GateContext } from '../gate/call.ts';
import type { Git } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import { createDisk } from '../os/disk.ts';
import { homeOf } from '../os/env.ts';
import { inside } from '../os/files.ts';
import { installed } from '../os/installation.ts';
import { filesNamedBy } from '../os/named.ts';
import type { RunContext } from './context.ts';
import { hiddenFiles, hookCommands } from './own-files.ts';
import type { Workspace } from './workspace.ts';

/** The part of the gate's context that is the same in both modes. */
export type WorkspaceRules = Pick<GateContext, 'policy' | 'workspace' | 'home' | 'disk' | 'guarded' | 'hidden'>;

/** The files that hooks, MCP servers and git's filters name. They run outside the sandbox, so the agent must not write them. */
async function namedFiles(
  { config, checkout, env }: RunContext,
  git: Git,
  home: string,
  folders: Disk,
): Promise<string[]> {
  const servers = Object.values(config.task.mcp_servers).flatMap((server) =>
    'command' in server ? [[server.command, ...server.args].map((word) => expandKnown(word, env))] : [],
  );
  const commands = [...hookCommands(config), ...servers, ...(await gitSettings(git)).commands];
  return filesNamedBy(commands, { cwd: checkout, home, folders });
}

/** A runner that is installed in the checkout loads more of itself as it goes. */
const runnerFiles = (checkout: string): string[] =>
  ['dist', 'policies', '.cache'].map((name) => installed(name)).filter((folder) => inside(checkout, folder));

export async function workspaceRules(
  context: RunContext,
  { root, git, logs, copy }: Workspace,
): Promise<WorkspaceRules> {
  const { config, folder, checkout, options } = context;
  const { policy, task } = config;
  const home = homeOf(options.env);
  const disk = createDisk({ workspace: root, home, policy }, copy?.locate);
  const hidden = hiddenFiles(context);
  const records = [...hidden, ...logs, folder.planFile, folder.approvalFile];
  const owners = [
    ...runnerFiles(checkout),
    ...config.files,
    ...records,
    ...(await namedFiles(context, git, home, disk)),
  ];
  // A worktree has its own copy of each, which would become the owner's once it is merged.
  const copies = owners.map((file) => path.resolve(root, inside(checkout, file) ?? file));
  const guarded = [...new Set([...owners, ...copies, ...(task.memory.dir ? [task.memory.dir] : [])])];
  return { policy, workspace: root, home, disk, guarded, hidden };
}

/** The gate's view of an act under the plan, for judging paths and plans when nothing is running. */
export const actContext = (rules: WorkspaceRules, approved?: GateContext['approved']): GateContext => ({
  ...rules,
  mode: 'act',
  sandboxed: false,
  approved,
  granted: [],
});
