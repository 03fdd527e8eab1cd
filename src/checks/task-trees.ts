import { rehearses } from '../config/task.ts';
import { type Check, isOutcome, type Outcome, type TreeName } from '../core/result.ts';
import type { Snapshot } from '../git/trees.ts';
import type { RunContext } from '../runtime/context.ts';
import { type ExecutionEnv, openEnvironment } from '../runtime/execution-env.ts';
import type { Workspace } from '../runtime/workspace.ts';
import { runSetup, setupFailed } from './setup.ts';
import { moveFiles, onTarget, stageFiles, type Target } from './tree-files.ts';

/** A throw-away tree after `setup`. Closing it removes it. */
export interface TaskTree extends ExecutionEnv {
  /** The set-up command that fails with this tree's changes. */
  setupFailure?: Check;
}

/** Makes the scratch tree and clean trees. They are forks of one base, so that a cold `setup` runs once. */
export interface TaskTrees {
  /** The workspace with the files of `tree`. */
  scratch(tree: string, options?: TreeOptions): Promise<TaskTree | Outcome>;
  /** The base with the changes that lead from the baseline to `tree`. Nothing that an agent wrote elsewhere is in it. */
  clean(tree: string, options?: TreeOptions): Promise<TaskTree | Outcome>;
  /** Makes the clean trees' base now. An outcome if `setup` fails there. */
  prepare(): Promise<Outcome | undefined>;
  close(): Promise<void>;
}

interface TreeOptions {
  /** False leaves the tree as `setup` left the base. */
  setup?: boolean;
}

interface Base {
  tree: string;
  /** Whether it has the workspace's ignored files. */
  ignored: boolean;
}

export interface TaskTreeOptions {
  /** The workspace without the agent's work. */
  baseline: Snapshot;
  target?: Target;
  /** Only one tree will be opened, or an agent will write in the workspace meanwhile. */
  use?: 'once' | 'beside_agent';
  signal: AbortSignal;
}

export function openTaskTrees(context: RunContext, workspace: Workspace, options: TaskTreeOptions): TaskTrees {
  const { baseline, target, use, signal } = options;
  const { task } = context.config;
  const hasIgnored = Boolean(baseline.ignored?.length);
  const hasSetup = Boolean(task.setup?.length);
  // An earlier act may have written ignored files, which must not meet `setup_env`.
  const scratchBase = { tree: baseline.tree, ignored: hasIgnored && !task.setup_env?.length };
  // Without `setup`, the packages that the workspace has are all that the checks can use.
  const cleanBase = { tree: target?.commit ?? baseline.tree, ignored: hasIgnored && !target && !hasSetup };
  const sharesBases = use === 'beside_agent' || (use !== 'once' && hasSetup);
  // A base that is used once is worth setting up only to fetch what needs `setup_env`.
  const setsUpBase = use !== 'once' || Boolean(task.setup_env?.length);
  const bases = new Map<string, Promise<ExecutionEnv | Outcome>>();
  const opened: ExecutionEnv[] = [];

  async function fork(source: Workspace, tree: TreeName, untracked = true): Promise<ExecutionEnv | Outcome> {
    const forked = await source.fork({ untracked, signal, copy: use === 'beside_agent' && source === workspace });
    const environment = await openEnvironment(context, forked, { mode: 'act', tree, signal });
    if (isOutcome(environment)) return forked.copy.dispose().then(() => environment);
    const disposing = { ...environment, close: () => environment.close().then(forked.copy.dispose) };
    opened.push(disposing);
    return disposing;
  }

  async function makeBase(name: TreeName, { tree, ignored }: Base): Promise<ExecutionEnv | Outcome> {
    const base = await fork(workspace, name, ignored);
    if (isOutcome(base)) return base;
    await stageFiles(base.workspace, await moveFiles(base, tree, undefined, baseline.untracked));
    const failure = setsUpBase && (await runSetup(context, base, { unchanged: true }));
    return failure ? setupFailed(failure) : base;
  }

  function sharedBase(name: TreeName, base: Base): Promise<ExecutionEnv | Outcome> {
    const key = `${base.tree} ${base.ignored}`;
    const made = bases.get(key) ?? makeBase(name, base);
    bases.set(key, made);
    return made;
  }

  async function open(
    name: TreeName,
    base: Base,
    to: string,
    { setup = true }: TreeOptions = {},
  ): Promise<TaskTree | Outcome> {
    const source = await (sharesBases ? sharedBase : makeBase)(name, base);
    const tree = sharesBases && !isOutcome(source) ? await fork(source.workspace, name) : source;
    if (isOutcome(tree)) return tree;
    const moved = await moveFiles(tree, to, base.tree);
    if (name === 'clean') await stageFiles(tree.workspace, moved);
    const isDue = !setsUpBase || (setup && moved.length > 0);
    return { ...tree, setupFailure: isDue ? await runSetup(context, tree, { unchanged: false }) : undefined };
  }

  return {
    scratch: (tree, how) => open('scratch', scratchBase, tree, how),
    async clean(tree, how) {
      const patched = target ? await onTarget(workspace.trees, target, { baseline, tree }, rehearses(task)) : { tree };
      return isOutcome(patched) ? patched : open('clean', cleanBase, patched.tree, how);
    },
    prepare: () => sharedBase('clean', cleanBase).then((base) => (isOutcome(base) ? base : undefined)),
    async close() {
      // A fork goes before the base that it lies on.
      for (const environment of opened.splice(0).reverse()) await environment.close();
    },
  };
}
