import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Holder, State } from '../../approval/state.ts';
import type { Thread } from '../../approval/thread.ts';
import { type Config, loadConfig } from '../../config/load.ts';
import { invalid, StageError } from '../../core/result.ts';
import { findRoot, type Git, openGit } from '../../git/git.ts';
import { openTrees, type Trees } from '../../git/trees.ts';
import type { Env } from '../../os/env.ts';
import { trustedEnv } from '../../os/env.ts';
import { inside, realPath } from '../../os/files.ts';
import type { StageOptions } from '../../runtime/options.ts';
import { folderStore } from '../../store/folder.ts';
import { gitStore, stateRef } from '../../store/git.ts';
import { thisProcess } from '../../store/holder.ts';
import type { Store } from '../../store/store.ts';
import { type RunFolder, runFolder } from './run-folder.ts';

/** A task in a repository. It is a plain record: a step that needs another store or thread passes on a changed copy. */
export interface Project {
  options: StageOptions;
  /** For the programs that the runner itself starts: its PATH has no folder that the agent could fill. */
  env: Env;
  config: Config;
  folder: RunFolder;
  /** The owner's files, where hooks and MCP servers run. */
  checkout: string;
  /** Where the agent works: the checkout, or a worktree of it. */
  workspace: string;
  /** Set when that is a disposable worktree of the fetched base. */
  worktree?: boolean;
  git: Git;
  trees: Trees;
  store: Store<State>;
  holder: Holder;
  thread?: Thread;
  now(): number;
}

export function checkoutOf({ cwd, workspace }: Pick<StageOptions, 'cwd' | 'workspace'>): string {
  const start = realPath(path.resolve(cwd, workspace ?? '.'));
  if (!fs.existsSync(start)) throw new StageError(invalid(`The workspace ${start} does not exist. Check --workspace.`));
  const root = findRoot(start);
  if (!root) {
    throw new StageError(
      invalid(`${start} is not in a git repository. Run this in one, name one with --workspace, or run \`git init\`.`),
    );
  }
  if (workspace !== undefined && root !== start) {
    const next = `Use ${root}, and keep the agent to one folder with the policy's paths.allow.`;
    throw new StageError(invalid(`The workspace must be the root of a git repository, and ${start} is not. ${next}`));
  }
  return root;
}

export const hookCommands = ({ hooks }: Config): string[] =>
  Object.values(hooks).flatMap((list) => list.flatMap((hook) => (hook.type === 'command' ? hook.command : [])));

/** The files that the runner, its caller and its hooks write, which are no part of the agent's work. */
function ownFiles(
  { options, config, folder }: Pick<Project, 'options' | 'config' | 'folder'>,
  checkout: string,
): string[] {
  const logs = hookCommands(config).flatMap((script) =>
    [...script.matchAll(/>\s*["']?([\w./-]+)/g)].map(([, file = '']) => path.resolve(checkout, file)),
  );
  const callers = (options.ownFiles ?? []).map((file) => realPath(path.resolve(options.cwd, file)));
  return [folder.dir, folder.planFile, folder.approvalFile, ...logs, ...callers].flatMap(
    (file) => inside(checkout, file) || [],
  );
}

/** The project with the agent working in `workspace`. */
export function workingIn<Some extends Omit<Project, 'workspace' | 'git' | 'trees'>>(
  project: Some,
  workspace: string,
): Some & Project {
  const git = openGit(workspace, project.env);
  const own = ownFiles(project, project.checkout);
  const isOwn = (file: string): boolean => own.some((one) => file === one || file.startsWith(`${one}/`));
  return { ...project, workspace, git, trees: openTrees(git, project.folder.objects, isOwn) };
}

export type Loader = (options: StageOptions) => Promise<Config>;

/** So that `runner approve` needs no `--model`. */
const withoutModel: Loader = (options) => loadConfig({ ...options, needsModel: false });

export async function openProject(options: StageOptions, load: Loader = withoutModel): Promise<Project> {
  const config = await load(options);
  const checkout = checkoutOf(options);
  const { name } = config.task;
  const folder = runFolder(options, checkout, name);
  const env = trustedEnv(options.env, checkout);
  const store: Store<State> =
    options.store === 'git' ? gitStore(openGit(checkout, env), stateRef(name)) : folderStore(folder.state);
  const holder = thisProcess(randomUUID());
  return workingIn({ options, env, config, folder, checkout, store, holder, now: options.now ?? Date.now }, checkout);
}
