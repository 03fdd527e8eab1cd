import fs from 'node:fs';
import path from 'node:path';
import { failed, Stop } from '../events/result.ts';
import { type Exit, supervise } from '../workspace/process.ts';
import { directLauncher } from './direct.ts';
import { commandEnvironment } from './environment.ts';
import { MARK, startKeeper } from './keeper.ts';
import { type Launch, NotStarted } from './launch.ts';
import { collectOutput } from './output.ts';
import { createPipes } from './pipes.ts';
import { findProgram, trustedPath } from './programs.ts';
import type { BackgroundCommand, CommandOptions, ShellOptions } from './shell.ts';

export interface Session {
  start(script: string, options: CommandOptions): Promise<BackgroundCommand>;
  close(): Promise<void>;
}

export async function openSession(options: ShellOptions, scratch: string, _closing: AbortSignal): Promise<Session> {
  const PATH = trustedPath(options.env, options.workspace);
  const bash = findProgram('bash', PATH);
  if (!bash) throw new Stop(failed('sandbox', 'bash is not on the PATH. Install it.'));
  if (options.level !== 'none' || options.access === 'copy') throw new Stop(failed('sandbox', 'Not available yet.'));
  const keeper = startKeeper(scratch, PATH);
  for (const name of ['spills', 'control']) fs.mkdirSync(path.join(scratch, name));
  const openPipe = createPipes(path.join(scratch, 'control'), PATH);
  const launcher = directLauncher(bash, options.workspace, options.workspace);
  const env = { ...commandEnvironment(options.env, options.pass), [MARK]: keeper.mark };
  let count = 0;
  return {
    async start(script, { cwd = '.', timeout, signal }) {
      const output = collectOutput(options.redactor, path.join(scratch, 'spills', `${++count}.txt`));
      const pipe = await openPipe(output.push);
      const stopping = new AbortController();
      const launch: Launch = {
        script,
        cwd: path.resolve(options.workspace, cwd),
        env,
        pipe: pipe.file,
        onRefusal() {},
      };
      const exit: Promise<Exit> = launcher.launch(launch).then(
        (group) => {
          keeper.watch(group);
          return supervise(group, { timeout, signal: AbortSignal.any([stopping.signal, ...(signal ? [signal] : [])]) });
        },
        (error) => {
          if (!(error instanceof NotStarted)) throw error;
          output.push(error.message);
          return { exit_code: 126, timed_out: false };
        },
      );
      const done = exit.finally(pipe.close).then((ended) => ({ ...ended, ...output.end(), refused_hosts: [] }));
      return { read: output.read, done, stop: () => (stopping.abort(), done) };
    },
    close: keeper.close,
  };
}
