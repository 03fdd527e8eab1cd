import fs from 'node:fs';
import path from 'node:path';
import { openGit } from '../git/git.ts';
import { trustedPath } from '../os/env.ts';
import { existingPath } from '../os/files.ts';
import { bubblewrapLauncher } from './bubblewrap.ts';
import { type Commands, createCommands } from './command.ts';
import { directLauncher } from './direct.ts';
import { commandEnvironment } from './environment.ts';
import { type Fork, pathInFork } from './fork.ts';
import { gitEnvironment } from './git-environment.ts';
import type { LauncherOptions } from './launcher.ts';
import { sandboxError } from './outer.ts';
import { createPipes } from './pipes.ts';
import { startReaper } from './reaper.ts';
import type { ShellOptions } from './shell.ts';

export async function openCommands(given: ShellOptions, spills: string, signal: AbortSignal): Promise<Commands> {
  const PATH = trustedPath(given.env, given.workspace);
  const scratch = path.dirname(spills);
  const reaper = await startReaper(scratch, PATH);
  let ownFork: Fork | undefined;
  const release = (): Promise<unknown> => reaper.close().then(ownFork?.dispose);
  try {
    if (typeof given.fork === 'function') ownFork = await given.fork(signal);
    const fork = typeof given.fork === 'function' ? ownFork : given.fork;
    const inFork = (file: string): string => pathInFork(fork, file);
    const options = { ...given, fork, workspace: fork?.root ?? given.workspace, guarded: given.guarded.map(inFork) };
    const folder = (name: string): string => {
      fs.mkdirSync(path.resolve(scratch, name));
      return path.resolve(scratch, name);
    };
    const home = (options.env.HOME && existingPath(options.env.HOME)) || folder('home');
    const git = openGit(options.workspace, { ...options.env, PATH }, signal);
    const folders = { scratch, home, spills: folder(spills), control: folder('control'), temp: folder('tmp') };
    const shell: LauncherOptions = { ...options, ...folders, PATH, git, reaper, signal };
    const openPipe = await createPipes(shell.control, PATH);
    const variables = commandEnvironment(options.env, options.pass);
    for (const name of ['PATH', 'VIRTUAL_ENV']) variables[name] &&= variables[name].split(':').map(inFork).join(':');
    const { reading, working } = await gitEnvironment(options, git);
    const launcher = await (options.level === 'none' ? directLauncher : bubblewrapLauncher)(shell);
    const commands = createCommands(shell, launcher, openPipe, ({ hosts, env }) => ({
      ...variables,
      HOME: home,
      ...(hosts ? working : reading),
      ...env,
    }));
    if (process.platform !== 'linux' && (given.limits?.memory_mb ?? given.limits?.processes)) {
      given.emit({ type: 'warning', message: 'limits.memory_mb and limits.processes are enforced only on Linux.' });
    }
    if (options.level !== 'none') await smokeTest(commands);
    return { ...commands, close: () => commands.close().then(release) };
  } catch (error) {
    await release();
    throw error;
  }
}

/** bubblewrap exits with 1 when it fails, which must not pass for the answer of a precheck. */
async function smokeTest(commands: Commands): Promise<void> {
  const { exit_code, output } = await (await commands.start('true', { timeout: 60 })).done;
  if (exit_code !== 0) throw sandboxError(output.trim() || `exit ${exit_code}`);
}
