import fs from 'node:fs';
import path from 'node:path';
import { count } from '../core/wording.ts';
import { type Exit, NotStarted, supervise } from '../os/process.ts';
import type { Variables } from './environment.ts';
import { pathInFork } from './fork.ts';
import type { Launcher, LauncherOptions, LaunchRequest } from './launcher.ts';
import { enforceLimits } from './limits.ts';
import { collectOutput } from './output.ts';
import { withPipelineStatus } from './pipelines.ts';
import type { OpenPipe } from './pipes.ts';
import type { BackgroundCommand, CommandOptions, CommandResult } from './shell.ts';

/** Linux takes 128 KiB in one argument. */
const MAX_SCRIPT_BYTES = 130_000;
const MAX_SPILLS = 20;
const MAX_REFUSALS = 20;

/** A Shell that is ready for commands. */
export interface Commands {
  start(script: string, options: CommandOptions): Promise<BackgroundCommand>;
  listen: Launcher['listen'];
  /** Call it once `signal` is aborted, which stops the commands. */
  close(): Promise<unknown>;
}

export function createCommands(
  shell: LauncherOptions,
  launcher: Launcher,
  openPipe: OpenPipe,
  envFor: (options: CommandOptions) => Variables,
): Commands {
  const running = new Set<Promise<CommandResult>>();
  const spilled: string[] = [];
  const hidden_files = [...(shell.fork?.omitted ?? []), ...launcher.hiddenFiles];
  let commands = 0;

  async function launch(
    command: LaunchRequest,
    timeout: number | undefined,
    signal: AbortSignal,
  ): Promise<Exit & { limit?: string }> {
    if (signal.aborted) return { exit_code: 143, timed_out: false };
    if (`${command.script}${command.cwd}`.includes('\0')) throw new NotStarted('A command cannot hold a NUL byte.');
    if (Buffer.byteLength(command.script) > MAX_SCRIPT_BYTES) {
      throw new NotStarted('The command is longer than the system allows. Put it in a file.');
    }
    const group = await launcher.launch(command);
    shell.reaper.watch(group);
    const [exit, limit] = await Promise.all([
      supervise(group, { timeout, signal }),
      enforceLimits(group, shell.limits ?? {}, launcher.overhead),
    ]);
    return limit ? { ...exit, exit_code: 137, limit } : exit;
  }

  async function start(script: string, options: CommandOptions): Promise<BackgroundCommand> {
    const output = collectOutput(shell.redactor, path.join(shell.spills, `${++commands}.txt`));
    const pipe = await openPipe(output.push);
    const stdout = options.onStdout && (await openPipe(options.onStdout));
    const stdin = options.input === undefined ? undefined : `${pipe.file}.in`;
    if (stdin) fs.writeFileSync(stdin, options.input ?? '');
    const refused = new Map<string, { reason?: string; times: number }>();
    const stopping = new AbortController();
    const command: LaunchRequest = {
      script: withPipelineStatus(script),
      cwd: pathInFork(shell.fork, path.resolve(shell.workspace, options.cwd ?? '.')),
      env: envFor(options),
      pipe: pipe.file,
      stdout: stdout?.file,
      stdin,
      hosts: options.hosts,
      onRefusal(host, reason) {
        const times = (refused.get(host)?.times ?? 0) + 1;
        if (times > 1 || refused.size < MAX_REFUSALS) refused.set(host, { reason, times });
      },
    };
    const signal = AbortSignal.any([shell.signal, stopping.signal, ...(options.signal ? [options.signal] : [])]);

    const done = launch(command, options.timeout, signal)
      .catch((error): Exit & { limit?: string } => {
        if (!(error instanceof NotStarted)) throw error;
        output.push(error.message);
        return { exit_code: 126, timed_out: false };
      })
      .finally(pipe.close)
      .finally(stdout?.close)
      .then(({ limit, ...exit }) => {
        for (const { reason, times } of refused.values()) {
          if (reason) output.push(`\n[The sandbox refused ${count(times, 'connection')}: ${reason}]\n`);
        }
        if (limit) output.push(`\n[The command was stopped, because it ${limit}.]\n`);
        const refused_hosts = [...refused].flatMap(([host, { reason }]) => (reason ? [] : host));
        const hidden = exit.exit_code !== 0 && hidden_files.length > 0 && { hidden_files };
        const result = { ...exit, ...output.end(), refused_hosts, ...hidden };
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
    listen: launcher.listen,
    close: () => Promise.allSettled(running),
  };
}
