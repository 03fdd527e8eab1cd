import fs from 'node:fs';
import type { SandboxLevel } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { trustedPath } from '../os/env.ts';
import { runProcess } from '../os/process.ts';
import { INNER, OUTER } from './isolation.ts';
import { findProgram } from './programs.ts';

export interface SandboxProbe {
  level: SandboxLevel;
  /** Why there is no sandbox, and this host's remedy. */
  problem?: string;
}

/** What decides the remedy. */
export interface Host {
  platform: string;
  installed: boolean;
  container: boolean;
  apparmor: boolean;
}

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

/** Finds out whether commands can be sandboxed here, by starting an empty sandbox of the same shape. */
export async function probeSandbox(setting: 'auto' | 'required' | 'off', env: Env): Promise<SandboxProbe> {
  if (setting === 'off') return { level: 'none' };
  const bwrap = findProgram('bwrap', trustedPath(env));
  const cause = bwrap ? await triedOnce(bwrap, env) : 'bubblewrap (bwrap) is not on the PATH';
  if (cause === undefined) return { level: 'bubblewrap' };
  const host = {
    platform: process.platform,
    installed: bwrap !== undefined,
    container: ['/.dockerenv', '/run/.containerenv', '/run/secrets/kubernetes.io'].some((file) => fs.existsSync(file)),
    apparmor: fs.existsSync(APPARMOR_SWITCH) && fs.readFileSync(APPARMOR_SWITCH, 'utf8').trim() === '1',
  };
  return { level: 'none', problem: `${cause}. ${remedyFor(host)}` };
}

const tried = new WeakMap<Env, Promise<string | undefined>>();

function triedOnce(bwrap: string, env: Env): Promise<string | undefined> {
  const result = tried.get(env) ?? tryBubblewrap(bwrap);
  tried.set(env, result);
  return result;
}

export function remedyFor({ platform, installed, container, apparmor }: Host): string {
  if (platform !== 'linux') return 'The sandbox needs Linux: on macOS, use a Linux virtual machine or container.';
  const steps = [
    !installed && 'Install it, for example with `apt-get install bubblewrap`.',
    container &&
      'Start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
        '--security-opt systempaths=unconfined`.',
    apparmor &&
      "Ubuntu's AppArmor rule restricts user namespaces: give bwrap a profile with `userns,` (the Action can do " +
        'that), or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  ];
  return (
    steps.filter(Boolean).join(' ') ||
    'It needs a recent bubblewrap, and user namespaces: check `sysctl user.max_user_namespaces`.'
  );
}

/** Resolves to the cause of a failure. */
async function tryBubblewrap(bwrap: string): Promise<string | undefined> {
  const args = ['--ro-bind', '/', '/', ...OUTER, bwrap, ...INNER, '--clearenv', bwrap, '--version'];
  const { exit_code, stderr } = await runProcess(bwrap, args, { cwd: '/', env: {}, timeout: 10 });
  const detail = stderr.trim().split('\n')[0] || `exit ${exit_code}`;
  return exit_code === 0 ? undefined : `bubblewrap cannot start a sandbox here (${detail})`;
}
