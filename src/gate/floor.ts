import { posix } from 'node:path';
import { deny, type GateContext, type Ruling } from './call.ts';
import { isInside } from './globs.ts';
import type { CallStep, PathAccess } from './steps.ts';

const SYSTEM_FOLDER =
  /^\/(etc|s?bin|usr|lib(32|64|x32)?|boot|dev(?!\/shm(\/|$))|proc|sys|System|Library|private\/etc)(\/|$)/;
const ROOT_OR_HOME = /^\/((home|Users)(\/[^/]+)?|root|var)?$/;

/** Damage to the machine, which no setting and no approval can allow. */
export function checkFloor(step: CallStep, context: GateContext): Ruling | undefined {
  const damage = step.part?.floor ?? step.writes.map((access) => damageOf(access, context)).find(Boolean);
  return damage ? deny('floor', `${step.label} ${damage}. Nothing can allow that: do the task without it.`) : undefined;
}

function damageOf(access: PathAccess, { workspace, home, disk }: GateContext): string | undefined {
  const { path, written, glob, reach, removes, listed } = access;
  if (path !== undefined && removes && reach === 'tree') {
    const emptied = glob && /\/\.?\*+\/?$/.test(glob) ? disk.realpath(posix.dirname(glob)) : path;
    if (ROOT_OR_HOME.test(emptied) || isInside(emptied, home)) return 'deletes a root or home folder';
  }
  // A project or a home may itself lie below a system folder, as /usr/src/app does.
  const isOwn = (folder: string): boolean =>
    /^\/[^/]+\/./.test(folder) && !/^\/usr\/(local\/)?(s?bin|lib|local)$/.test(folder);
  if (path !== undefined && [workspace, home].some((folder) => isOwn(folder) && isInside(folder, path)))
    return undefined;
  const hit = [written, path].find((candidate) => candidate !== undefined && SYSTEM_FOLDER.test(candidate));
  if (hit && !(path === undefined && isInside(workspace, hit))) {
    return hit.startsWith('/dev/') ? 'overwrites a device' : 'writes into a system folder';
  }
  if (path === undefined || reach === 'name' || listed) return undefined;
  const newInRoot = reach === 'file' && !removes && posix.dirname(path) === '/' && !disk.isFolder(path);
  return path === '/' || newInRoot ? 'writes into the root folder' : undefined;
}
