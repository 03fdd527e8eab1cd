import { grouped } from '../core/wording.ts';
import type { CommandLimits } from '../gate/policy.ts';
import { type ProcessGroup, signalGroup } from '../os/process.ts';
import { memoryOf, processTree } from '../os/process-tree.ts';

const INTERVAL_MS = 100;

/**
 * Kills a command that passes a limit, and resolves to what it passed once the command has ended. It measures, since
 * a cgroup needs a privilege, and rlimits hold for one process only and not for root. `overhead` is the number of
 * processes that the launcher adds.
 */
export async function enforceLimits(
  group: ProcessGroup,
  limits: CommandLimits,
  overhead: number,
): Promise<string | undefined> {
  if (limits.memory_mb === undefined && limits.processes === undefined) return undefined;
  let passed: string | undefined;
  const timer = setInterval(() => {
    passed ??= passedLimit(processTree(group.pid), limits, overhead);
    if (passed) signalGroup(group.pid, 'SIGKILL');
  }, INTERVAL_MS);
  await group.exited;
  clearInterval(timer);
  return passed;
}

function passedLimit(pids: number[], limits: CommandLimits, overhead: number): string | undefined {
  const { memory_mb = Infinity, processes = Infinity } = limits;
  if (pids.length - overhead > processes) return `ran more than ${grouped(processes)} processes (limits.processes)`;
  const isOver = memoryOf(pids) > memory_mb && (memoryOf(pids, true) || Infinity) > memory_mb;
  return isOver ? `used more than ${grouped(memory_mb)} MB of memory (limits.memory_mb)` : undefined;
}
