import fs from 'node:fs';
import path from 'node:path';
import { failed, StageError } from '../core/result.ts';
import { isInside } from '../gate/globs.ts';
import { existingPath } from '../os/files.ts';
import { gitFolders, isGitFolder } from '../os/repository.ts';
import { scanWorkspace } from '../os/scan.ts';
import { pathInFork } from './fork.ts';
import { secretFiles } from './fork-tree.ts';
import { configFiles } from './git-view.ts';
import { rulesFor } from './host-rules.ts';
import type { LauncherOptions } from './launcher.ts';
import type { FolderLayer } from './layers.ts';
import type { MountRule } from './mounts.ts';

/** Each is a mount, and every mount slows every command. The check of the final diff covers the rest. */
const MAX_PROTECTED = 200;
const MAX_SECRETS = 1000;

/** How commands see the workspace, or the fork. */
export interface WorkspaceView {
  rules: MountRule[];
  /** What the rules need besides the stores. */
  layers: FolderLayer[];
  hidden: string[];
  /** The secrets among those, relative to the workspace. */
  hiddenFiles: string[];
  /** The folders that hold the repositories' settings, outermost first, and every file of settings. */
  gitFolders: string[];
  configs: string[];
}

export async function workspaceView(options: LauncherOptions): Promise<WorkspaceView> {
  const { workspace, fork, access } = options;
  const found = scanWorkspace(options);
  if (found.secret.length > MAX_SECRETS) {
    const cause = `paths.secret matches ${found.secret.length} files, and the sandbox can hide ${MAX_SECRETS}`;
    throw new StageError(failed('sandbox', `${cause}. Name their folders instead.`));
  }
  if (access === 'write') warnOfOtherOwner(options);
  const named = options.hidden.flatMap((file) => [file, pathInFork(fork, file)]);
  const hidden = [...named, ...found.secret].flatMap((file) => existingPath(file) ?? []);
  const repositories = found.repositories.map(gitFolders);
  const gitData = repositories.flatMap(({ own, common }) => [own, common]).filter(isGitFolder);
  const configs = await configFiles(options.git, found.repositories);

  // An install replaces all of node_modules, which a read-only file in it would prevent. So where the runner, a hook
  // or a server lives there, commands write to a layer over it. A fork's is a copy already.
  const packages = access === 'write' ? packageFolders(options.guarded, workspace) : [];
  const layers = (fork ? [] : packages).map(
    (source, index): FolderLayer => ({ at: path.join(options.scratch, `packages-${index}`), source, method: 'any' }),
  );
  const guarded = [...options.guarded, ...found.protected.slice(0, MAX_PROTECTED)]
    .filter((file) => !packages.some((folder) => isInside(folder, file)))
    .flatMap((file) => [file, ...(options.guarded.includes(file) ? symlinkParents(file, workspace) : [])]);

  const mount = (at: string, writable: boolean, source = at): MountRule => ({
    kind: 'mount',
    path: at,
    source,
    writable,
  });
  const rules = [
    mount(workspace, access === 'write'),
    ...layers.map(({ at, source }) => mount(source, true, at)),
    ...[options.spills, ...(fork?.objectLinks ?? [])].map((folder) => mount(folder, false)),
    ...rulesFor('private', fork?.ancestors ?? []),
    ...rulesFor('show', gitData),
    ...rulesFor('guard', [...found.repositories, ...gitData, ...configs, ...guarded]),
    ...rulesFor('hide', [...hidden, options.control, options.temp]),
  ];
  const commons = [...new Set(repositories.map(({ common }) => common))].filter(isGitFolder);
  return {
    rules,
    layers,
    hidden,
    hiddenFiles: secretFiles(workspace, found.secret),
    gitFolders: commons.sort((a, b) => a.length - b.length),
    configs,
  };
}

/** The workspace's outermost `node_modules` folders that hold any of these files. */
function packageFolders(files: string[], workspace: string): string[] {
  const folders = files
    .filter((file) => isInside(workspace, file) && fs.existsSync(file))
    .flatMap((file) => /^.*?\/node_modules(?=\/)/.exec(file.slice(workspace.length)) ?? [])
    .map((name) => workspace + name);
  return [...new Set(folders)].filter((folder) => existingPath(folder) === folder);
}

/** A symlink cannot be a mount point. To keep it from being replaced, its folder is guarded, unless that is the root. */
function symlinkParents(file: string, workspace: string): string[] {
  const folder = path.dirname(file);
  if (folder === workspace || !isInside(workspace, folder)) return [];
  const isLink = existingPath(file) !== undefined && fs.lstatSync(file).isSymbolicLink();
  return [...(isLink ? [folder] : []), ...symlinkParents(folder, workspace)];
}

/** In the sandbox root has no power over other users' files, and the errors that follow would not say why. */
function warnOfOtherOwner({ workspace, emit }: LauncherOptions): void {
  const { uid, mode } = fs.statSync(workspace);
  if (process.getuid?.() !== 0 || uid === 0 || mode & fs.constants.S_IWOTH) return;
  const message = `Sandboxed commands cannot write to the files of user ${uid}. Run as that user, or chown the workspace.`;
  emit({ type: 'warning', message });
}
