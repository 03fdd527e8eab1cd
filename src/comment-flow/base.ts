/* On a pull request, whatever is trusted comes from a branch that the pull request cannot change. */
import fs from 'node:fs';
import path from 'node:path';
import { openDocument } from '../config/document.ts';
import { policiesOf } from '../config/load.ts';
import { invalid, StageError } from '../core/result.ts';
import type { PullRequest } from '../forge/forge.ts';
import type { Git } from '../git/git.ts';
import { addWorktree, removeWorktree } from '../git/worktree.ts';
import { inside, realPath, temporaryFolder } from '../os/files.ts';
import { openRemote } from '../publishing/remote.ts';
import type { FlowOptions } from './options.ts';

export interface BaseCheckout {
  /** They name the base branch's task and policies, and a run folder that is out of the pull request's reach. */
  options: FlowOptions;
  dispose(): Promise<void>;
}

/** A built-in policy's name is not a path. */
const isFile = (layer: string): boolean => /[./]/.test(layer);

/** The options with the task and the policies of `tree` in place of those at `root`. What a run writes stays put, as do the files `beside`. */
export function inOtherTree(options: FlowOptions, root: string, tree: string, beside: string[] = []): FlowOptions {
  const here = (file: string): string => path.resolve(realPath(options.cwd), file);
  const there = (file: string): string =>
    beside.includes(file) ? here(file) : path.resolve(tree, inside(root, here(file)) ?? here(file));
  return {
    ...options,
    cwd: tree,
    workspace: tree,
    task: there(options.task),
    policy: options.policy?.map((layer) => (isFile(layer) ? there(layer) : layer)),
    dir: options.dir ? here(options.dir) : undefined,
    approvalFile: options.approvalFile && here(options.approvalFile),
  };
}

/** Those that an earlier step put in the checkout. The pull request has no say in them, not even by a link or a submodule. */
async function filesBeside(git: Git, { task, policy = [], cwd }: FlowOptions): Promise<string[]> {
  const tracked = (await git.run(['ls-files', '-z'])).split('\0');
  return [task, ...policy.filter(isFile)].filter((file) => {
    const name = inside(git.root, path.resolve(realPath(cwd), file));
    return name && fs.existsSync(path.join(git.root, name)) && !tracked.some((one) => `${name}/`.startsWith(`${one}/`));
  });
}

/** The layers that the task has in that tree. */
async function policiesIn({ task, policy = [] }: FlowOptions): Promise<string[]> {
  const named = fs.existsSync(task) ? policiesOf(await openDocument(task, path.basename(task))) : [];
  const layers = [...named, ...policy.filter((layer) => !isFile(layer) || fs.existsSync(layer))];
  return layers.length > 0 ? layers : ['default'];
}

/**
 * A worktree of the pull request's base branch, where hooks and MCP servers then run too. Whoever can push can make a
 * base branch, so the default branch's policies are layers as well.
 */
export async function checkOutBase(git: Git, pull: PullRequest, options: FlowOptions): Promise<BaseCheckout> {
  const remote = openRemote(git);
  const temporary = (name: string): string => temporaryFolder(name, options.env.RUNNER_TEMP);
  const beside = await filesBeside(git, options);
  const trees: string[] = [];

  async function checkOut(branch: string): Promise<FlowOptions> {
    const commit = await remote.fetchBranch(branch);
    if (!commit) throw new StageError(invalid(`The base branch ${branch} is gone. Give the pull request another.`));
    const tree = temporary('base');
    trees.push(tree);
    await addWorktree(git, tree, commit);
    return inOtherTree(options, git.root, tree, beside);
  }

  async function dispose(): Promise<void> {
    for (const tree of trees) await removeWorktree(git.at(git.root, {}), tree);
  }

  try {
    const { base, policyBranch = base, defaultBranch = policyBranch } = pull;
    const inBase = await checkOut(policyBranch);
    const main = defaultBranch === policyBranch ? undefined : await checkOut(defaultBranch);
    const addedPolicy = main ? await policiesIn(main) : [];
    const names = addedPolicy.flatMap((file) => {
      const name = main && isFile(file) && inside(main.cwd, file);
      return name ? [[file, `${defaultBranch}:${name}`]] : [];
    });
    const policyNames = { ...options.policyNames, ...Object.fromEntries(names) };
    return { options: { ...inBase, dir: inBase.dir ?? temporary('run'), addedPolicy, policyNames }, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
