import fs from 'node:fs';
import path from 'node:path';
import type { Situation } from '../../gate/call.ts';
import { wordsOf } from '../../shell/words.ts';
import { createDisk } from '../../workspace/disk.ts';
import { homeOf } from '../../workspace/env.ts';
import { inside, realPath } from '../../workspace/files.ts';
import { installed } from '../../workspace/installation.ts';
import { gitSettings } from '../../workspace/settings.ts';
import type { Project } from './project.ts';

/** Whatever is written to these, later steps of the job take as their own. */
const COMMAND_FILES = ['GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY'];

/** The part of the gate's situation that is the same in both modes. */
export type Place = Pick<Situation, 'policy' | 'workspace' | 'home' | 'disk' | 'guarded' | 'hidden'>;

/** The files that hooks, MCP servers and git's filters name. They run outside the sandbox, so the agent must not write them. */
async function namedFiles({ config, checkout, git }: Project): Promise<string[]> {
  const hooks = Object.values(config.hooks).flatMap((list) =>
    list.flatMap((hook) => (hook.type === 'command' ? hook.command : [])),
  );
  const servers = Object.values(config.task.mcp_servers).flatMap((server) =>
    'command' in server ? [server.command, ...server.args] : [],
  );
  const words = [...[...hooks, ...(await gitSettings(git)).commands].flatMap(wordsOf), ...servers];
  return words
    .map((word) => word.replace(/^--?[\w-]+=/, ''))
    .filter((word) => /^[^\0\n]{1,200}$/.test(word))
    .flatMap((word) => {
      const file = path.resolve(checkout, word);
      const named = fs.existsSync(file) ? fs.statSync(file).isFile() : /^\.?\/|^[\w./-]+\.\w+$/.test(word);
      return named && inside(checkout, file) ? [file, realPath(file)] : [];
    });
}

/** A runner that is installed in the checkout loads more of itself as it goes. */
const runnerFiles = (checkout: string): string[] =>
  ['dist', 'policies'].map((name) => installed(name)).filter((folder) => inside(checkout, folder));

export async function placeOf(project: Project): Promise<Place> {
  const { config, folder, checkout, workspace, options } = project;
  const { policy } = config;
  const home = homeOf(options.env);
  const hidden = [folder.dir, ...COMMAND_FILES.flatMap((name) => options.env[name] || [])];
  const owners = [
    ...runnerFiles(checkout),
    ...config.files,
    ...hidden,
    folder.planFile,
    folder.approvalFile,
    ...(await namedFiles(project)),
  ];
  // A worktree has its own copy of each, which would become the owner's once it is merged.
  const copies = owners.map((file) => path.resolve(workspace, inside(checkout, file) ?? file));
  const guarded = [...new Set([...owners, ...copies, ...(config.task.memory.dir ? [config.task.memory.dir] : [])])];
  return { policy, workspace, home, disk: createDisk({ workspace, home, policy }), guarded, hidden };
}

/** The gate's view of an act under the plan, for judging paths and plans when nothing is running. */
export const acting = (place: Place, approved?: Situation['approved']): Situation => ({
  ...place,
  mode: 'act',
  sandboxed: false,
  approved,
  granted: [],
});
