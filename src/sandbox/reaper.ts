import fs from 'node:fs';
import path from 'node:path';
import { atMost, type ProcessGroup, startProcess } from '../os/process.ts';
import { requireProgram } from './programs.ts';

/** Every command inherits this variable, which identifies a process that has left its group. */
export const MARK = 'GATED_RUNNER_SHELL';

const CLOSE_MS = 1000;

// Its input is the list of live groups, a line at each change. The input ends when the runner does, however it does.
const SCRIPT = `
exec &>/dev/null
while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -KILL -- $groups
for _ in 1 2 3 4 5; do
  marked=$(grep -lsxzF "$2" /proc/[0-9]*/environ)
  [ -n "$marked" ] || break
  kill -KILL \${marked//[^0-9]/ }
done
rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; }
`;

export interface Reaper {
  /** The value of `MARK`. */
  mark: string;
  watch(group: ProcessGroup): void;
  close(): Promise<void>;
}

/** Makes the scratch folder, and starts the process that clears up after a Shell or a fork, even if the runner is killed. */
export async function startReaper(scratch: string, PATH: string): Promise<Reaper> {
  const bash = requireProgram('bash', PATH);
  const mark = path.basename(scratch);
  fs.mkdirSync(scratch, { mode: 0o700 });
  const args = ['--norc', '-c', SCRIPT, 'reaper', scratch, `${MARK}=${mark}`];
  const { child: reaper, closed } = await startProcess(bash, args, { cwd: '/', env: { PATH } });
  const groups = new Set<number>();
  const tell = (): void => {
    if (reaper.stdin.writable) reaper.stdin.write(`${[...groups].map((pid) => -pid).join(' ')}\n`);
  };

  return {
    mark,
    watch({ pid, exited }) {
      groups.add(pid);
      tell();
      void exited.then(() => {
        groups.delete(pid);
        tell();
      });
    },
    async close() {
      reaper.stdin.end();
      // Removing a large copy can take longer than a cancelled job may wait. The reaper then finishes by itself.
      await atMost(CLOSE_MS, closed);
      for (const pipe of reaper.stdio) pipe?.destroy();
      reaper.unref();
    },
  };
}
