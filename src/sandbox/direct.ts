import fs from 'node:fs';
import path from 'node:path';
import { execa } from '../workspace/execa.ts';
import { DETACHED, exitOf } from '../workspace/process.ts';
import { type Launcher, NotStarted } from './launch.ts';
import { isWithin } from './programs.ts';

/** Starts commands with no sandbox, in `root`: the workspace itself, or its copy. */
export function directLauncher(bash: string, workspace: string, root: string): Launcher {
  return {
    async launch({ script, cwd, env, pipe }) {
      const output = fs.openSync(pipe, 'w');
      const child = execa(bash, ['-c', script], {
        ...DETACHED,
        argv0: 'bash',
        cwd: isWithin(workspace, cwd) ? path.join(root, path.relative(workspace, cwd)) : cwd,
        env,
        // execa takes any descriptor, though its types stop at 9.
        stdio: ['ignore', output as 9, output as 9],
      });
      fs.closeSync(output);
      if (child.pid === undefined) throw new NotStarted((await child).originalMessage);
      return { pid: child.pid, exited: exitOf(child) };
    },
  };
}
