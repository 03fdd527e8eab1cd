import type { ToolRuntime } from '../agent/call.ts';
import { runChecks } from '../checks/run.ts';
import { type Check, failed, type Outcome } from '../core/result.ts';
import { someOf } from '../core/wording.ts';
import type { RunEvent } from '../events/event.ts';
import { tallyOf } from '../events/tally.ts';
import type { Change, Snapshot } from '../git/trees.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import { sinceClaim } from './progress.ts';
import { type ChangeSet, changesIn } from './saved-patch.ts';
import { EDITORS, isMemory, mayChange } from './scope.ts';
import { trackChanges } from './tracker.ts';

/** The runner's own view of an act's work. */
export interface Verifier {
  /** The changes so far. */
  changes(): Promise<ChangeSet>;
  /** For when the agent says that it has finished: the checks that it must fix, or the outcome that ends the act. */
  check(): Promise<Check[] | Outcome>;
  /** The changes that become the patch. After `finished` work, they are what the checks ran on. */
  collect(finished: boolean): Promise<ChangeSet>;
}

/** An act that changed nothing is green only if nothing stood in its way. */
function obstacle(events: readonly RunEvent[]): Outcome | undefined {
  const denial = tallyOf(events).denied.at(-1);
  if (denial) {
    const { tool_id, subject, reason } = denial;
    return failed('blocked', `Nothing was changed, and ${tool_id} ${subject} was declined: ${reason}`);
  }
  const edit = events
    .filter((event) => event.type === 'tool_result')
    .findLast(({ tool_id }) => EDITORS.includes(tool_id));
  if (edit?.ok !== false) return undefined;
  return failed('incomplete', `Nothing was changed, and ${edit.tool_id} ${edit.subject} failed: ${edit.outcome}`);
}

export function createVerifier(
  context: RunContext,
  environment: ExecutionEnv,
  runtime: ToolRuntime,
  baseline: Snapshot,
): Verifier {
  const { trees } = environment.workspace;
  const tracker = trackChanges(environment.workspace, baseline);
  const inScope = (change: Change): boolean => mayChange(context, runtime.gate, change);
  let checked: ChangeSet | undefined;

  async function check(): Promise<Check[] | Outcome> {
    // A background task could go on writing, or serve an old build to the checks.
    await runtime.own.close?.();
    // Nor may what an earlier round of checks left help this one.
    await tracker.removeArtifacts(() => true);
    checked = await tracker.changes();
    const changed = await changesIn(trees, checked);
    const blocked = changed.every((change) => isMemory(context, change)) && obstacle(sinceClaim(context.events));
    if (blocked) return blocked;
    if (context.config.task.verify.length === 0) return [];

    const outside = changed.filter((change) => !inScope(change));
    const { failures, changes, rewritten } = await tracker.verify(checked, outside, () =>
      runChecks(context, environment),
    );
    checked = changes;
    if (rewritten.length > 0) {
      const message = `The checks changed ${someOf(rewritten)}, and those changes are not in the patch.`;
      context.emit({ type: 'warning', message });
    }
    // Work with files outside the plan cannot succeed whatever the checks say: it goes to a person first.
    return (await changesIn(trees, changes)).every(inScope) ? failures : [];
  }

  async function collect(finished: boolean): Promise<ChangeSet> {
    if (finished && checked) return checked;
    // Were they left, a later act would take them for somebody's changes to the plan's files.
    await tracker.removeArtifacts(inScope);
    return tracker.changes();
  }

  return { changes: tracker.changes, check, collect };
}
