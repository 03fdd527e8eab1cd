import fs from 'node:fs';
import os from 'node:os';
import { errorCode } from '../os/files.ts';

export interface Holder {
  /** A session, or a CI run whose jobs hand the claim on. */
  id: string;
  /** Lets a process on the same machine see at once that the holder is dead. */
  process?: { machine: string; pid: number; started: string };
}

/** What a file under /proc says, or nothing on a system without it. */
function proc(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return '';
  }
}

/** Process ids mean the same only within one boot and one container. */
const machine = (): string =>
  [
    os.hostname(),
    proc(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')),
    proc(() => fs.readlinkSync('/proc/self/ns/pid')),
  ].join(' ');

/** Tells a process from a later one with its id. A zombie has none. */
function startOf(pid: number): string {
  const stat = proc(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? 'dead' : (fields[19] ?? '');
}

export const thisProcess = (id: string): Holder => ({
  id,
  process: { machine: machine(), pid: process.pid, started: startOf(process.pid) },
});

/** Undefined for a holder on another machine, of which only its lease can tell. */
export function isRunning({ process: held }: Holder): boolean | undefined {
  if (held?.machine !== machine()) return undefined;
  try {
    process.kill(held.pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  return startOf(held.pid) === held.started;
}
