import path from 'node:path';
import { scratchPath } from '../os/files.ts';
import type { Commands } from './command.ts';
import type { CommandResult, Shell, ShellOptions } from './shell.ts';

const DEFAULT_TIMEOUT = 120;
const CANCELLED: CommandResult = { exit_code: 143, timed_out: false, output: '', refused_hosts: [] };

/** Costs nothing until the first command, or until `warm`. */
export function openShell(options: ShellOptions): Shell {
  const spills = path.join(scratchPath(options.env.TMPDIR, options.workspace), 'spills');
  const closing = new AbortController();
  let commands: Promise<Commands> | undefined;
  let closed: Promise<unknown> | undefined;

  const ready = async (): Promise<Commands> => {
    closing.signal.throwIfAborted();
    commands ??= import('./commands.ts').then(({ openCommands }) => openCommands(options, spills, closing.signal));
    return commands;
  };

  return {
    level: options.level,
    spills,
    warm: () => void ready().catch(() => {}),
    start: async (script, command = {}) => (await ready()).start(script, command),
    listen: async () => (await ready()).listen(),
    async run(script, command = {}) {
      // Copying a large workspace takes longer than a cancelled run may wait.
      const opened = await unlessAborted(ready(), command.signal);
      if (!opened) return CANCELLED;
      return (await opened.start(script, { ...command, timeout: command.timeout ?? DEFAULT_TIMEOUT })).done;
    },
    async close() {
      closing.abort(new Error('The shell is closed.'));
      // One that failed to open has cleared up after itself.
      closed ??= commands?.catch(() => undefined).then((opened) => opened?.close());
      await closed;
    },
  };
}

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp));
  });
}
