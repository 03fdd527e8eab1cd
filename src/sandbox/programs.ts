import fs from 'node:fs';
import path from 'node:path';
import { failed, Stop } from '../events/result.ts';
import { isInside } from '../gate/globs.ts';
import type { Env } from '../workspace/process.ts';

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** The real path, or nothing where the file is missing or out of reach. */
export function realPath(file: string): string | undefined {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/**
 * The PATH for what the runner itself starts. It leaves out the folders that an agent could fill: `npx`, for one,
 * puts the workspace's `node_modules/.bin` first.
 */
export function trustedPath(env: Env, workspace?: string): string {
  const trusted = (folder: string): boolean =>
    path.isAbsolute(folder) &&
    !folder.includes('/node_modules/') &&
    !(workspace && isInside(workspace, realPath(folder) ?? folder));
  return (env.PATH?.split(':') ?? SYSTEM_PATH).filter(trusted).join(':');
}

/** The real path of a program on a PATH. */
export function findProgram(name: string, searchPath: string): string | undefined {
  const file = searchPath
    .split(':')
    .map((folder) => path.join('/', folder, name))
    .find((candidate) => fs.existsSync(candidate));
  return file && realPath(file);
}

export function requireProgram(name: string, searchPath: string): string {
  const file = findProgram(name, searchPath);
  if (!file) throw new Stop(failed('sandbox', `${name} is not on the PATH, outside the workspace. Install it.`));
  return file;
}
