import fs from 'node:fs';
import type { ToolRuntime } from '../agent/call.ts';
import { checkOnCleanTree } from '../checks/clean.ts';
import { failing, runChecks } from '../checks/run.ts';
import { runSetup, setupFailed } from '../checks/setup.ts';
import type { TaskTrees } from '../checks/task-trees.ts';
import { type Check, isOutcome, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import { ABSENT, type Change, type Snapshot } from '../git/trees.ts';
import { writeAtomic } from '../os/files.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import { markChecks } from './attempt.ts';
import { failureAfterDiff, greenWithoutPatch, obstacle } from './empty.ts';
import { sinceClaim } from './progress.ts';
import { type ChangeSet, changesIn, createdIn, dropChanges } from './saved-patch.ts';
import { couldChange, isMemory, mayChange } from './scope.ts';
import { trackChanges } from './tracker.ts';
import { changedSince } from './unshipped.ts';

/** The runner's own view of an act's work in the workspace. */
export interface Verifier {
  /** Runs the task's `setup` there, before the agent. An outcome if it fails with none of the agent's work. */
  begin(tree: string): Promise<Outcome | undefined>;
  /** The changes so far. */
  changes(): Promise<ChangeSet>;
  /** For when the agent says that it has finished: the checks that it must fix, or the outcome that ends the act. */
  check(): Promise<Check[] | Outcome>;
  /** The changes that become the patch. After `finished` work, they are what the checks ran on. */
  collect(finished: boolean): Promise<ChangeSet>;
}

export interface VerifierOptions {
  plan: Plan;
  baseline: Snapshot;
  /** The files of the work that the act starts with. */
  restored: string[];
  /** Set if the checks run on the clean tree. */
  taskTrees?: TaskTrees;
}

export function createVerifier(
  context: RunContext,
  environment: ExecutionEnv,
  runtime: ToolRuntime,
  { plan, baseline, restored, taskTrees }: VerifierOptions,
): Verifier {
  const { trees, root } = environment.workspace;
  const { folder, config } = context;
  const tracker = trackChanges(environment.workspace, baseline, () => [
    ...restored,
    ...createdIn(root, runtime.created),
  ]);
  const inScope = (change: Change): boolean => mayChange(context, runtime.gate, change);
  const warn = (message: string): void => context.emit({ type: 'warning', message });
  const ignoredChanges = new Set<string>();
  const isFirstTry = !fs.existsSync(folder.actStart);
  let ignoredSince = 0;
  let checked: ChangeSet | undefined;

  async function begin(tree: string): Promise<Outcome | undefined> {
    // An earlier try's changes to ignored files are still there, so the time of the first try is kept.
    if (isFirstTry) writeAtomic(folder.actStart, '');
    ignoredSince = fs.statSync(folder.actStart).mtimeMs;
    if (!config.task.setup?.length) return undefined;
    const unchanged = isFirstTry && tree === baseline.tree;
    const setup = async (): Promise<Check[]> => [(await runSetup(context, environment, { unchanged })) ?? []].flat();
    const [failure] = (await tracker.verify({ baseline, tree }, [], setup)).failures;
    ignoredSince = Date.now();
    return failure && unchanged ? setupFailed(failure) : undefined;
  }

  async function checkInWorkspace(changes: ChangeSet, outside: Change[]): Promise<Check[]> {
    if (config.task.verify.length === 0) return [];
    markChecks(context, changes.tree);
    const run = async (): Promise<Check[]> => failing(await runChecks(context, environment));
    const verified = await tracker.verify(changes, outside, run).finally(() => markChecks(context, undefined));
    checked = verified.changes;
    if (verified.rewritten.length > 0)
      warn(`The checks changed ${someOf(verified.rewritten)}, and those changes are not in the patch.`);
    return verified.failures;
  }

  /** New files outside the plan are the checks' own if the checks make them again. */
  async function checkClean(cleanTrees: TaskTrees, changes: ChangeSet, outside: Change[]): Promise<Check[] | Outcome> {
    const added = outside.filter((change) => change.before.mode === ABSENT);
    const tree = await trees.revert(changes.tree, added);
    const ran = await checkOnCleanTree(context, cleanTrees, tree, { artifacts: added.length > 0 });
    if (isOutcome(ran)) return ran;
    const artifacts = added.map((change) => change.path).filter((file) => ran.artifacts.includes(file));
    checked = await dropChanges(trees, changes, (change) => artifacts.includes(change.path));
    return failing(ran.checks);
  }

  async function check(): Promise<Check[] | Outcome> {
    // A background task could go on writing, or serve an old build to the checks.
    await runtime.own.close?.();
    // Nor may what an earlier round of checks left help this one.
    if (!taskTrees) await tracker.removeArtifacts(() => true);
    checked = await tracker.changes();
    const changed = await changesIn(trees, checked);
    const events = sinceClaim(context.events);
    const isEmpty = changed.every((change) => isMemory(context, change));
    const blocked = isEmpty ? obstacle(events) : plan.rehearsal && failureAfterDiff(events);
    if (blocked) return blocked;

    const wrote = !isFirstTry || events.some((event) => event.type === 'tool_result' && event.operation === 'set');
    for (const file of wrote ? changedSince(root, tracker.ignored(), ignoredSince) : []) ignoredChanges.add(file);
    for (const change of changed) ignoredChanges.delete(change.path);
    const outside = changed.filter((change) => !inScope(change));
    const failures = await (taskTrees ? checkClean(taskTrees, checked, outside) : checkInWorkspace(checked, outside));
    ignoredSince = Date.now();
    if (isOutcome(failures)) return failures;
    // Work with files outside the plan cannot succeed whatever the checks say: it goes to a person first.
    if (!(await changesIn(trees, checked)).every(inScope)) return [];
    const suspect = isEmpty && !taskTrees && failures.length === 0;
    return (suspect && greenWithoutPatch(sinceClaim(context.events), plan, [...ignoredChanges])) || failures;
  }

  async function collect(finished: boolean): Promise<ChangeSet> {
    const forbidden = await tracker.removeArtifacts((change) => !couldChange(context, runtime.gate, change));
    if (forbidden.length > 0)
      warn(`The task's commands wrote ${someOf(forbidden)}, which is protected. That was undone.`);
    if (ignoredChanges.size > 0) {
      const rest = !taskTrees && config.task.verify.length > 0 ? ' The checks ran with those changes.' : '';
      warn(`Git ignores ${someOf([...ignoredChanges])}, so the patch lacks what was written there.${rest}`);
    }
    if (finished && checked) return checked;
    // Were they left, a later act would take them for somebody's changes to the plan's files.
    await tracker.removeArtifacts(inScope);
    return tracker.changes();
  }

  return { begin, changes: tracker.changes, check, collect };
}
