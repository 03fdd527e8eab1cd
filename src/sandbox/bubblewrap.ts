import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../gate/globs.ts';
import type { HostProxy } from '../net/proxy.ts';
import { holdsConnection } from '../os/process-tree.ts';
import { PROXIES, type Variables } from './environment.ts';
import { gitScratch } from './git-scratch.ts';
import { configOverrides, indexOverride } from './git-view.ts';
import { hostRules } from './host-rules.ts';
import type { Launcher, LauncherOptions } from './launcher.ts';
import { openLayers } from './layers.ts';
import { buildView } from './mounts.ts';
import { forwardService, proxyVariables, startProxy } from './network.ts';
import { type InnerMount, openOuterSandbox } from './outer.ts';
import { requireProgram } from './programs.ts';
import { type PrivateHome, storeLayers } from './stores.ts';
import { type WorkspaceView, workspaceView } from './workspace-view.ts';

/** Each takes a dozen mounts for every command. */
const MAX_SCRATCH_REPOSITORIES = 4;

/** Starts commands in a sandbox. Its view of the files is fixed now, before any command could plant a link in it. */
export async function bubblewrapLauncher(options: LauncherOptions): Promise<Launcher> {
  const { workspace, control, fork } = options;
  const [bwrap, bash] = [requireProgram('bwrap', options.PATH), requireProgram('bash', options.PATH)];
  const tree = await workspaceView(options);
  const [home, index] = await Promise.all([
    fork?.home ?? ownHome(options, tree),
    indexOverride(options.git, tree.hidden, control),
  ]);
  const view = buildView([...hostRules(options, home, [bwrap, bash, process.execPath]), ...tree.rules], options.temp);
  const configs = configOverrides(tree.configs.filter(view.shows), control);
  const sandbox = await openOuterSandbox({ bwrap, bash, mounts: view.args, control, enter: home.layers.enter });
  options.reaper.watch(sandbox);
  for (const port of new Set(options.services)) await forwardService(sandbox, port);

  async function mountsFor(scratch: string | undefined): Promise<InnerMount[]> {
    const writable = scratch ? tree.gitFolders.filter(view.shows).slice(0, MAX_SCRATCH_REPOSITORIES) : [];
    const overrides = [...configs, ...(await index())].filter(
      ([, file]) => !writable.some((folder) => file === path.join(folder, 'config')),
    );
    return [
      ...writable.flatMap((folder, number) => gitScratch(folder, `${scratch}/${number}`)),
      ...overrides.map(([override, file]): InnerMount => ['--ro-bind', override, file]),
      ...(fork?.ancestors ?? []).map((ancestor): InnerMount => ['--bind', workspace, ancestor]),
    ];
  }

  let proxy: Promise<HostProxy> | undefined;
  return {
    overhead: 2,
    hiddenFiles: tree.hiddenFiles,
    listen: () => sandbox.listen(0),
    async launch({ hosts, onRefusal, ...command }) {
      if (hosts) proxy ??= startProxy(sandbox, options);
      const owns = async (from: number, to: number): Promise<boolean> => holdsConnection((await started).pid, from, to);
      // Even `git status` starts filters, and that of Git LFS writes to the git folder.
      const mayWriteGit = options.access === 'write' && (hosts !== undefined || /\bgit\b/.test(command.script));
      const mounts = await mountsFor(mayWriteGit ? `${command.pipe}.git` : undefined);
      const credential = hosts && (await proxy)?.admit({ hosts, onRefusal, owns });
      const base = sandboxEnvironment(command.env, workspace);
      const env = { ...base, ...(credential && proxyVariables(credential.url, hosts, base)) };
      const started = sandbox.run({ ...command, env, mounts });
      const group = await started;
      void group.exited.then(credential?.revoke);
      return group;
    },
  };
}

/** The private home of a shell on the real workspace. One that only reads is not worth a copy of the stores. */
async function ownHome(options: LauncherOptions, tree: WorkspaceView): Promise<PrivateHome> {
  const folder = path.join(options.scratch, 'private-home');
  const method = options.access === 'write' ? 'any' : 'overlay';
  const stores = storeLayers(folder, undefined, { ...options, method, tools: false });
  return { folder, layers: await openLayers([...stores, ...tree.layers], { ...options, folder: options.scratch }) };
}

/** Without the host's proxies, and without the missing folders on the PATH, which a command could make and fill. */
function sandboxEnvironment(env: Variables, workspace: string): Variables {
  const folders = env.PATH?.split(':').filter((folder) => isInside(workspace, folder) || fs.existsSync(folder));
  const kept = Object.entries(env).filter(([name]) => !PROXIES.includes(name));
  return { ...Object.fromEntries(kept), PATH: folders?.join(':') ?? '', TMPDIR: '/tmp' };
}
