import fs from 'node:fs';
import { NotStarted, startProcess } from '../os/process.ts';
import type { Launcher, LauncherOptions } from './launcher.ts';
import { requireProgram } from './programs.ts';
import { MARK } from './reaper.ts';

/** Starts commands with no sandbox: they have the user's rights and the whole network. */
export function directLauncher({ PATH, temp, reaper }: LauncherOptions): Launcher {
  const bash = requireProgram('bash', PATH);
  const launch: Launcher['launch'] = async ({ script, cwd, env, pipe }) => {
    if (!fs.existsSync(cwd)) throw new NotStarted(`The folder ${cwd} does not exist.`);
    const output = fs.openSync(pipe, 'w');
    const options = { cwd, env: { TMPDIR: temp, ...env, [MARK]: reaper.mark }, output };
    return startProcess(bash, ['-c', script, 'bash'], options).finally(() => fs.closeSync(output));
  };
  return { launch, overhead: 0, hiddenFiles: [] };
}
