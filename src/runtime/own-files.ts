import fs from 'node:fs';
import path from 'node:path';
import { credentialFiles } from '../config/credential-files.ts';
import type { Config } from '../config/load.ts';
import type { Git } from '../git/git.ts';
import { createDisk } from '../os/disk.ts';
import { homeOf } from '../os/env.ts';
import { inside, realPath } from '../os/files.ts';
import { analyse } from '../shell/analyse.ts';
import type { RunContext } from './context.ts';

/** Whatever is written to these, later steps of the job take as their own. */
const COMMAND_FILES = ['GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY'];

/** What the agent may not even read. */
export const hiddenFiles = ({ config, folder, options }: RunContext): string[] => [
  folder.dir,
  ...COMMAND_FILES.flatMap((name) => options.env[name] || []),
  ...credentialFiles(options.env, config.task.env).map(realPath),
];

export const hookCommands = ({ hooks }: Config): string[] =>
  Object.values(hooks).flatMap((list) => list.flatMap((hook) => (hook.type === 'command' ? hook.command : [])));

function redirectTargets({ config, checkout, env }: RunContext): string[] {
  const home = homeOf(env);
  const start = { cwd: checkout, home, folders: createDisk({ workspace: checkout, home, policy: config.policy }) };
  return hookCommands(config)
    .flatMap((script) => analyse(script, start).parts)
    .flatMap(({ kind, cwd, writes = [] }) =>
      kind === 'redirect' && cwd ? writes.flatMap(({ arg }) => (arg.unknown ? [] : path.resolve(cwd, arg.text))) : [],
    );
}

/**
 * The files in the checkout that the caller, the hooks and a cloud's log-in write.
 * A folder or a tracked file is never one.
 */
export async function logFiles(context: RunContext, git: Git): Promise<string[]> {
  const { checkout, options } = context;
  const callers = (options.ownFiles ?? []).map((file) => path.resolve(options.cwd, file));
  const files = [...redirectTargets(context), ...callers, ...credentialFiles(options.env)]
    .map(realPath)
    .filter((file) => inside(checkout, file) && !fs.statSync(file, { throwIfNoEntry: false })?.isDirectory());
  if (files.length === 0) return [];
  const names = files.map((file) => `:(literal)${path.relative(checkout, file)}`);
  const tracked = (await git.run(['ls-files', '-z', '--', ...names])).split('\0');
  return files.filter((file) => !tracked.includes(path.relative(checkout, file)));
}
