import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { matchesHost } from '../gate/hosts.ts';
import type { HostProxy } from '../net/proxy.ts';
import { existingPath } from '../os/files.ts';
import { PROXIES, type Variables } from './environment.ts';
import { pathInFork } from './fork.ts';
import { cleanConfigs, configFiles, quietIndex } from './git-view.ts';
import { hostRules, rulesFor } from './host-rules.ts';
import type { Launcher, LauncherOptions } from './launcher.ts';
import { buildView, type Rule } from './mounts.ts';
import { type OuterSandbox, openOuterSandbox } from './outer.ts';
import { requireProgram } from './programs.ts';
import { gitFolders, isGitFolder } from './repository.ts';
import { survey } from './survey.ts';

/** Each is a mount, and every mount slows every command. The check of the final diff covers the rest. */
const MAX_PROTECTED = 200;
const MAX_SECRETS = 1000;
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** Starts commands in a sandbox. Its view of the files is fixed now, before any command could plant a link in it. */
export async function bubblewrapLauncher(site: LauncherOptions): Promise<Launcher> {
  const { workspace, control, git } = site;
  const [bwrap, bash] = [requireProgram('bwrap', site.PATH), requireProgram('bash', site.PATH)];
  const found = await survey(site, site.signal);
  if (found.secret.length > MAX_SECRETS) {
    const cause = `paths.secret matches ${found.secret.length} files, and the sandbox can hide ${MAX_SECRETS}`;
    throw new StageError(failed('sandbox', `${cause}. Name their folders instead.`));
  }
  const hidden = [...site.hidden.flatMap((file) => [file, pathInFork(site.fork, file)]), ...found.secret].flatMap(
    (file) => existingPath(file) ?? [],
  );
  const gitData = found.repositories.flatMap((dotGit) => Object.values(gitFolders(dotGit))).filter(isGitFolder);
  const guarded = site.guarded.flatMap((file) => [file, ...linkHolders(file, workspace)]);
  const [configs, index] = await Promise.all([configFiles(git, found.repositories), quietIndex(git, hidden, control)]);

  const { ancestors: aliases = [], objectLinks = [] } = site.fork ?? {};
  if (site.access === 'write') warnOfOtherOwner(site);

  const rules: Rule[] = [
    ...hostRules(site, site.home, [bwrap, bash, process.execPath]),
    { kind: 'mount', path: workspace, source: workspace, writable: site.access === 'write' },
    ...objectLinks.map((link): Rule => ({ kind: 'mount', path: link, source: link, writable: false })),
    ...rulesFor('private', aliases),
    { kind: 'mount', path: site.spills, source: site.spills, writable: false },
    ...rulesFor('show', gitData),
    ...rulesFor('guard', [...found.repositories, ...gitData, ...configs]),
    ...rulesFor('guard', [...guarded, ...found.protected.slice(0, MAX_PROTECTED)]),
    ...rulesFor('hide', [...hidden, control, site.temp]),
  ];
  const view = buildView(rules, site.temp);
  const fileOverrides = cleanConfigs(configs.filter(view.shows), control);
  const sandbox = openOuterSandbox({ bwrap, bash, mounts: view.args, control });
  site.reaper.watch(sandbox);

  let proxy: Promise<HostProxy> | undefined;
  return async ({ hosts, onRefusal, ...command }) => {
    if (hosts) proxy ??= startProxy(sandbox, site);
    const pass = hosts && (await proxy)?.admit(hosts, onRefusal);
    const env = { ...confined(command.env, workspace), ...(pass && proxyVariables(pass.url, hosts)) };
    const group = await sandbox.run({
      ...command,
      env,
      aliases: aliases.map((alias) => [workspace, alias]),
      fileOverrides: [...fileOverrides, ...(await index())],
    });
    void group.exited.then(pass?.revoke);
    return group;
  };
}

/** A symlink cannot be a mount point. To keep it from being replaced, its folder is guarded, unless that is the root. */
function linkHolders(file: string, workspace: string): string[] {
  const folder = path.dirname(file);
  if (folder === workspace || !isInside(workspace, folder)) return [];
  const isLink = existingPath(file) !== undefined && fs.lstatSync(file).isSymbolicLink();
  return [...(isLink ? [folder] : []), ...linkHolders(folder, workspace)];
}

async function startProxy(sandbox: OuterSandbox, site: LauncherOptions): Promise<HostProxy> {
  const [listener, { serveProxy }] = await Promise.all([sandbox.listen(), import('../net/proxy.ts')]);
  const proxy = serveProxy(listener, site);
  void sandbox.exited.then(proxy.close);
  return proxy;
}

/** Without the host's proxies, and without the missing folders on the PATH, which a command could make and fill. */
function confined(env: Variables, workspace: string): Variables {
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
