import fs from 'node:fs';
import path from 'node:path';
import { openGit } from '../git/git.ts';
import { trustedPath } from '../os/env.ts';
import { existingPath } from '../os/files.ts';
import { type Exit, NotStarted, supervise } from '../os/process.ts';
import { bubblewrapLauncher } from './bubblewrap.ts';
import { directLauncher } from './direct.ts';
import { commandEnvironment, type Variables } from './environment.ts';
import { type Fork, pathInFork } from './fork.ts';
import { gitEnvironment } from './git-environment.ts';
import type { Launcher, LauncherOptions, LaunchRequest } from './launcher.ts';
import { sandboxError } from './outer.ts';
import { collectOutput } from './output.ts';
import { withPipelineStatus } from './pipelines.ts';
import { createPipes, type OpenPipe } from './pipes.ts';
import { startReaper } from './reaper.ts';
import type { BackgroundCommand, CommandOptions, CommandResult, ShellOptions } from './shell.ts';

/** Linux takes 128 KiB in one argument. */
const MAX_SCRIPT_BYTES = 130_000;
const MAX_SPILLS = 20;
const MAX_REFUSALS = 20;

/** A Shell that is ready for commands. */
export interface Commands {
  start(script: string, options: CommandOptions): Promise<BackgroundCommand>;
  /** Call it once `signal` is aborted, which stops the commands. */
  close(): Promise<unknown>;
}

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
    const base = { ...variables, PATH: variables.PATH?.split(':').map(inFork).join(':') ?? '', HOME: home };
    const { reading, working } = await gitEnvironment(options, git);
    const launcher = await (options.level === 'none' ? directLauncher : bubblewrapLauncher)(shell);
    const commands = createCommands(shell, launcher, openPipe, ({ hosts }) => ({
      ...base,
      ...(hosts ? working : reading),
    }));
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

function createCommands(
  shell: LauncherOptions,
  launcher: Launcher,
  openPipe: OpenPipe,
  envFor: (options: CommandOptions) => Variables,
): Commands {
  const running = new Set<Promise<CommandResult>>();
  const spilled: string[] = [];
  let count = 0;

  async function launch(command: LaunchRequest, timeout: number | undefined, signal: AbortSignal): Promise<Exit> {
    if (signal.aborted) return { exit_code: 143, timed_out: false };
    if (`${command.script}${command.cwd}`.includes('\0')) throw new NotStarted('A command cannot hold a NUL byte.');
    if (Buffer.byteLength(command.script) > MAX_SCRIPT_BYTES) {
      throw new NotStarted('The command is longer than the system allows. Put it in a file.');
    }
    const group = await launcher(command);
    shell.reaper.watch(group);
    return supervise(group, { timeout, signal });
  }

  async function start(script: string, options: CommandOptions): Promise<BackgroundCommand> {
    const output = collectOutput(shell.redactor, path.join(shell.spills, `${++count}.txt`));
    const pipe = await openPipe(output.push);
    const refused = new Map<string, string | undefined>();
    const stopping = new AbortController();
    const command: LaunchRequest = {
      script: withPipelineStatus(script),
      cwd: pathInFork(shell.fork, path.resolve(shell.workspace, options.cwd ?? '.')),
      env: envFor(options),
      pipe: pipe.file,
      hosts: options.hosts,
      onRefusal: (host, reason) => refused.size < MAX_REFUSALS && refused.set(host, reason),
    };
    const signal = AbortSignal.any([shell.signal, stopping.signal, ...(options.signal ? [options.signal] : [])]);

    const done = launch(command, options.timeout, signal)
      .catch((error): Exit => {
        if (!(error instanceof NotStarted)) throw error;
        output.push(error.message);
        return { exit_code: 126, timed_out: false };
      })
      .finally(pipe.close)
      .then((exit) => {
        for (const reason of refused.values())
          if (reason) output.push(`\n[The sandbox refused a connection: ${reason}]\n`);
        const refused_hosts = [...refused].flatMap(([host, reason]) => (reason ? [] : host));
        const result = { ...exit, ...output.end(), refused_hosts };
        if (result.spill) spilled.push(result.spill);
        for (const old of spilled.splice(0, spilled.length - MAX_SPILLS)) fs.rmSync(old, { force: true });
        return result;
      });
    const forget = (): boolean => running.delete(done);
    running.add(done);
    done.then(forget, forget);

    return {
      read: output.read,
      done,
      stop() {
        stopping.abort();
        return done;
      },
    };
  }

  return {
    start,
    close: () => Promise.allSettled(running),
  };
}
