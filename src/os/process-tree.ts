// What Linux tells of running processes. Elsewhere, and for a process that has gone, it is all empty.
import fs from 'node:fs';
import { entriesOf } from './files.ts';
import { readText } from './repository.ts';

/** The processes in a leader's group, and all that descend from them. */
export function processTree(leader: number): number[] {
  const all = entriesOf('/proc').flatMap(({ name }) => {
    const stat = /^\d/.test(name) ? readText(`/proc/${name}/stat`) : '';
    // The program's name comes first, and may hold anything.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state ? [{ pid: Number(name), parent: Number(parent), group: Number(group) }] : [];
  });
  const tree = new Set(all.filter(({ group }) => group === leader).map(({ pid }) => pid));
  for (const member of tree) for (const { pid, parent } of all) if (parent === member) tree.add(pid);
  return [...tree];
}

/** Kills the processes that were started with this `NAME=value` in their environment. */
export function killProcessesWith(variable: string): void {
  for (const { name } of entriesOf('/proc')) {
    if (!/^\d/.test(name) || !readText(`/proc/${name}/environ`).split('\0').includes(variable)) continue;
    try {
      process.kill(Number(name), 'SIGKILL');
    } catch {
      // It has ended meanwhile.
    }
  }
}

/** In MiB, without mapped files. `exact` counts shared pages once, and is much slower. */
export function memoryOf(pids: number[], exact = false): number {
  const [file, fields] = exact
    ? ['smaps_rollup', /^Pss_(?:Anon|Shmem):\s*(\d+)/gm]
    : ['status', /^Rss(?:Anon|Shmem):\s*(\d+)/gm];
  const sizes = pids.flatMap((pid) => [...readText(`/proc/${pid}/${file}`).matchAll(fields)]);
  return sizes.reduce((sum, [, kib]) => sum + Number(kib), 0) / 1024;
}

/** Whether a process of this tree holds the TCP connection from one port of 127.0.0.1 to another. */
export function holdsConnection(leader: number, fromPort: number, toPort: number): boolean {
  const end = (port: number): string => `\\w*0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const row = new RegExp(`: ${end(fromPort)} ${end(toPort)} 01(?: +\\S+){5} +(\\d+)`);
  const inode = row.exec(readText(`/proc/${leader}/net/tcp`) + readText(`/proc/${leader}/net/tcp6`))?.[1];
  const holds = (pid: number): boolean =>
    entriesOf(`/proc/${pid}/fd`).some(({ name }) => targetOf(`/proc/${pid}/fd/${name}`) === `socket:[${inode}]`);
  return inode !== undefined && processTree(leader).some(holds);
}

function targetOf(link: string): string | undefined {
  try {
    return fs.readlinkSync(link);
  } catch {
    return undefined;
  }
}
