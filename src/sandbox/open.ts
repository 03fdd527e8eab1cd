import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { isWithin, realPath } from './programs.ts';
import type { Session } from './session.ts';
import type { Shell, ShellOptions } from './shell.ts';

const DEFAULT_TIMEOUT = 120;

/** Costs nothing until the first command, or until `warm`. */
export function openShell(options: ShellOptions): Shell {
  const scratch = path.join(tempFolder(options), `gated-runner-${randomBytes(8).toString('hex')}`);
  const closing = new AbortController();
  let session: Promise<Session> | undefined;

  const ready = async (): Promise<Session> => {
    closing.signal.throwIfAborted();
    session ??= import('./session.ts').then(({ openSession }) => openSession(options, scratch, closing.signal));
    return session;
  };

  return {
    level: options.level,
    spills: path.join(scratch, 'spills'),
    warm: () => void ready().catch(() => {}),
    start: async (script, command = {}) => (await ready()).start(script, command),
    async run(script, command = {}) {
      const started = await (await ready()).start(script, { ...command, timeout: command.timeout ?? DEFAULT_TIMEOUT });
      return started.done;
    },
    async close() {
      closing.abort(new Error('The shell is closed.'));
      // A session that failed to open has cleared up after itself.
      await (await session?.catch(() => undefined))?.close();
    },
  };
}

/** Never in the workspace, where commands could write to the runner's own files. */
function tempFolder({ env, workspace }: ShellOptions): string {
  const folder = env.TMPDIR && realPath(env.TMPDIR);
  return folder && !isWithin(workspace, folder) ? folder : (realPath('/tmp') ?? '/tmp');
}
