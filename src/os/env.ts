import os from 'node:os';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import { existingPath, realPath } from './files.ts';

/** The runner's environment, which only the entries read from the process. */
export type Env = Readonly<Record<string, string | undefined>>;

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** The account's own home, which HOME need not name. A container may run under a number that has no account. */
export function accountHome(): string | undefined {
  try {
    return os.userInfo().homedir;
  } catch {
    return undefined;
  }
}

export const homeOf = (env: Env): string => realPath(env.HOME || accountHome() || '/nonexistent');

/**
 * The PATH for what the runner itself starts. It leaves out the folders that an agent could fill: `npx`, for one,
 * puts the workspace's `node_modules/.bin` first.
 */
export function trustedPath(env: Env, workspace?: string): string {
  const trusted = (folder: string): boolean =>
    path.isAbsolute(folder) &&
    !folder.includes('/node_modules/') &&
    !(workspace && isInside(workspace, existingPath(folder) ?? folder));
  return (env.PATH?.split(':') ?? SYSTEM_PATH).filter(trusted).join(':');
}

export const trustedEnv = (env: Env, workspace: string): Env => ({ ...env, PATH: trustedPath(env, workspace) });
