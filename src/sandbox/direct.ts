import fs from 'node:fs';
import { execa } from '../os/execa.ts';
import { DETACHED, exitOf } from '../os/process.ts';
import { type Launcher, type LauncherOptions, NotStarted } from './launcher.ts';
import { requireProgram } from './programs.ts';
import { MARK } from './reaper.ts';

/** Starts commands with no sandbox: they have the user's rights and the whole network. */
export async function directLauncher(site: LauncherOptions): Promise<Launcher> {
  const bash = requireProgram('bash', site.PATH);

  return async ({ script, cwd, env, pipe }) => {
    const output = fs.openSync(pipe, 'w');
    const child = execa(bash, ['-c', script, 'bash'], {
      ...DETACHED,
      cwd,
      env: { TMPDIR: site.temp, ...env, [MARK]: site.reaper.mark },
      // execa takes any descriptor, though its types stop at 9.
      stdio: ['ignore', output as 9, output as 9],
    });
    fs.closeSync(output);
    if (child.pid !== undefined) return { pid: child.pid, exited: exitOf(child) };
    const { originalMessage } = await child;
    throw new NotStarted(fs.existsSync(cwd) ? originalMessage : `The folder ${cwd} does not exist.`);
  };
}
