import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { matchesHost } from '../gate/hosts.ts';
import type { HostProxy } from '../net/proxy.ts';
import { existingPath } from '../os/files.ts';
import { gitFolders, isGitFolder } from '../os/repository.ts';
import { scanWorkspace } from '../os/scan.ts';
import { PROXIES, type Variables } from './environment.ts';
import { pathInFork } from './fork.ts';
import { configFiles, configOverrides, indexOverride } from './git-view.ts';
import { hostRules, rulesFor } from './host-rules.ts';
import type { Launcher, LauncherOptions } from './launcher.ts';
import { buildView, type MountRule } from './mounts.ts';
import { type OuterSandbox, openOuterSandbox } from './outer.ts';
import { requireProgram } from './programs.ts';

/** Each is a mount, and every mount slows every command. The check of the final diff covers the rest. */
const MAX_PROTECTED = 200;
const MAX_SECRETS = 1000;
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** Starts commands in a sandbox. Its view of the files is fixed now, before any command could plant a link in it. */
export async function bubblewrapLauncher(options: LauncherOptions): Promise<Launcher> {
  const { workspace, control, git } = options;
  const [bwrap, bash] = [requireProgram('bwrap', options.PATH), requireProgram('bash', options.PATH)];
  const found = scanWorkspace(options);
  if (found.secret.length > MAX_SECRETS) {
    const cause = `paths.secret matches ${found.secret.length} files, and the sandbox can hide ${MAX_SECRETS}`;
    throw new StageError(failed('sandbox', `${cause}. Name their folders instead.`));
  }
  const hidden = [...options.hidden.flatMap((file) => [file, pathInFork(options.fork, file)]), ...found.secret].flatMap(
    (file) => existingPath(file) ?? [],
  );
  const gitData = found.repositories.flatMap((dotGit) => Object.values(gitFolders(dotGit))).filter(isGitFolder);
  const guarded = options.guarded.flatMap((file) => [file, ...symlinkParents(file, workspace)]);
  const [configs, index] = await Promise.all([
    configFiles(git, found.repositories),
    indexOverride(git, hidden, control),
  ]);

  const { ancestors: aliases = [], objectLinks = [] } = options.fork ?? {};
  if (options.access === 'write') warnOfOtherOwner(options);

  const rules: MountRule[] = [
    ...hostRules(options, options.home, [bwrap, bash, process.execPath]),
    { kind: 'mount', path: workspace, source: workspace, writable: options.access === 'write' },
    ...objectLinks.map((link): MountRule => ({ kind: 'mount', path: link, source: link, writable: false })),
    ...rulesFor('private', aliases),
    { kind: 'mount', path: options.spills, source: options.spills, writable: false },
    ...rulesFor('show', gitData),
    ...rulesFor('guard', [...found.repositories, ...gitData, ...configs]),
    ...rulesFor('guard', [...guarded, ...found.protected.slice(0, MAX_PROTECTED)]),
    ...rulesFor('hide', [...hidden, control, options.temp]),
  ];
  const view = buildView(rules, options.temp);
  const fileOverrides = configOverrides(configs.filter(view.shows), control);
  const sandbox = await openOuterSandbox({ bwrap, bash, mounts: view.args, control });
  options.reaper.watch(sandbox);

  let proxy: Promise<HostProxy> | undefined;
  return async ({ hosts, onRefusal, ...command }) => {
    if (hosts) proxy ??= startProxy(sandbox, options);
    const credential = hosts && (await proxy)?.admit(hosts, onRefusal);
    const env = {
      ...sandboxEnvironment(command.env, workspace),
      ...(credential && proxyVariables(credential.url, hosts)),
    };
    const group = await sandbox.run({
      ...command,
      env,
      aliases: aliases.map((alias) => [workspace, alias]),
      fileOverrides: [...fileOverrides, ...(await index())],
    });
    void group.exited.then(credential?.revoke);
    return group;
  };
}

/** A symlink cannot be a mount point. To keep it from being replaced, its folder is guarded, unless that is the root. */
function symlinkParents(file: string, workspace: string): string[] {
  const folder = path.dirname(file);
  if (folder === workspace || !isInside(workspace, folder)) return [];
  const isLink = existingPath(file) !== undefined && fs.lstatSync(file).isSymbolicLink();
  return [...(isLink ? [folder] : []), ...symlinkParents(folder, workspace)];
}

async function startProxy(sandbox: OuterSandbox, options: LauncherOptions): Promise<HostProxy> {
  const [listener, { serveProxy }] = await Promise.all([sandbox.listen(), import('../net/proxy.ts')]);
  const proxy = serveProxy(listener, options);
  void sandbox.exited.then(proxy.close);
  return proxy;
}

/** Without the host's proxies, and without the missing folders on the PATH, which a command could make and fill. */
function sandboxEnvironment(env: Variables, workspace: string): Variables {
  const folders = env.PATH?.split(':').filter((folder) => isInside(workspace, folder) || fs.existsSync(folder));
  const kept = Object.entries(env).filter(([name]) => !PROXIES.includes(name));
  return { ...Object.fromEntries(kept), PATH: folders?.join(':') ?? '', TMPDIR: '/tmp' };
}

/** A loopback name means the sandbox's own loopback, unless `hosts` names it outright. */
function proxyVariables(url: string, hosts: string[]): Variables {
  const named = hosts.filter((pattern) => !pattern.includes('*'));
  const direct = LOOPBACK.filter((name) => !named.some((pattern) => matchesHost(pattern, name))).join(',');
  const proxies = PROXIES.map((name) => [name, name.toLowerCase() === 'no_proxy' ? direct : url]);
  return { ...Object.fromEntries(proxies), NODE_USE_ENV_PROXY: '1' };
}

/** In the sandbox root has no power over other users' files, and the errors that follow would not say why. */
function warnOfOtherOwner({ workspace, emit }: LauncherOptions): void {
  const { uid, mode } = fs.statSync(workspace);
  if (process.getuid?.() !== 0 || uid === 0 || mode & fs.constants.S_IWOTH) return;
  const message = `Sandboxed commands cannot write to the files of user ${uid}. Run as that user, or chown the workspace.`;
  emit({ type: 'warning', message });
}
