import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { shellWord } from '../core/shell-word.ts';
import { NotStarted, startProcess } from '../os/process.ts';
import type { Launcher, LauncherOptions } from './launcher.ts';
import { requireProgram } from './programs.ts';
import { MARK } from './reaper.ts';

/** Starts commands with no sandbox: they have the user's rights and the whole network. */
export function directLauncher({ PATH, temp, reaper }: LauncherOptions): Launcher {
  const bash = requireProgram('bash', PATH);
  const launch: Launcher['launch'] = async ({ script, cwd, env, pipe, stdin, stdout }) => {
    if (!fs.existsSync(cwd)) throw new NotStarted(`The folder ${cwd} does not exist.`);
    const output = fs.openSync(pipe, 'w');
    const options = { cwd, env: { TMPDIR: temp, ...env, [MARK]: reaper.mark }, output };
    const redirects = [stdin && `exec <${shellWord(stdin)}; `, stdout && `exec >${shellWord(stdout)}; `].join('');
    return startProcess(bash, ['-c', redirects + script, 'bash'], options).finally(() => fs.closeSync(output));
  };
  async function listen(): Promise<net.Server> {
    const server = net.createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    return server;
  }
  return { launch, listen, overhead: 0, hiddenFiles: [] };
}
