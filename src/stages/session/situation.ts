import path from 'node:path';
import type { Disk, GateContext } from '../../gate/call.ts';
import { gitSettings } from '../../git/settings.ts';
import { createDisk } from '../../os/disk.ts';
import { homeOf } from '../../os/env.ts';
import { inside } from '../../os/files.ts';
import { installed } from '../../os/installation.ts';
import { filesNamedBy } from '../../os/named.ts';
import { hookCommands, type Project } from './project.ts';

/** Whatever is written to these, later steps of the job take as their own. */
const COMMAND_FILES = ['GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY'];

/** The part of the gate's situation that is the same in both modes. */
export type WorkspaceRules = Pick<GateContext, 'policy' | 'workspace' | 'home' | 'disk' | 'guarded' | 'hidden'>;

/** The files that hooks, MCP servers and git's filters name. They run outside the sandbox, so the agent must not write them. */
async function namedFiles({ config, checkout, git }: Project, home: string, folders: Disk): Promise<string[]> {
  const servers = Object.values(config.task.mcp_servers).flatMap((server) =>
    'command' in server ? [[server.command, ...server.args]] : [],
  );
  return filesNamedBy([...hookCommands(config), ...servers, ...(await gitSettings(git)).commands], {
    cwd: checkout,
    home,
    folders,
  });
}

/** A runner that is installed in the checkout loads more of itself as it goes. */
const runnerFiles = (checkout: string): string[] =>
  ['dist', 'policies', '.cache'].map((name) => installed(name)).filter((folder) => inside(checkout, folder));

export async function placeOf(project: Project): Promise<WorkspaceRules> {
  const { config, folder, checkout, workspace, options } = project;
  const { policy } = config;
  const home = homeOf(options.env);
  const disk = createDisk({ workspace, home, policy });
  const hidden = [folder.dir, ...COMMAND_FILES.flatMap((name) => options.env[name] || [])];
  const owners = [
    ...runnerFiles(checkout),
    ...config.files,
    ...hidden,
    folder.planFile,
    folder.approvalFile,
    ...(await namedFiles(project, home, disk)),
  ];
  // A worktree has its own copy of each, which would become the owner's once it is merged.
  const copies = owners.map((file) => path.resolve(workspace, inside(checkout, file) ?? file));
  const guarded = [...new Set([...owners, ...copies, ...(config.task.memory.dir ? [config.task.memory.dir] : [])])];
  return { policy, workspace, home, disk, guarded, hidden };
}

/** The gate's view of an act under the plan, for judging paths and plans when nothing is running. */
export const acting = (place: WorkspaceRules, approved?: GateContext['approved']): GateContext => ({
  ...place,
  mode: 'act',
  sandboxed: false,
  approved,
  granted: [],
});
