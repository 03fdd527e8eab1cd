import type { ToolRuntime } from '../../agent/call.ts';
import type { StopReason } from '../../agent/stop-reason.ts';
import { type Check, failed, type Outcome } from '../../core/result.ts';
import { someOf } from '../../core/wording.ts';
import type { RunEvent } from '../../events/event.ts';
import { tallyOf } from '../../events/tally.ts';
import type { Change, Snapshot } from '../../git/trees.ts';
import { verify } from '../session/checks.ts';
import type { Session } from '../session/session.ts';
import type { Workbench } from '../session/workbench.ts';
import { EDITORS, isMemory, mayChange } from './bounds.ts';
import { sinceClaim } from './progress.ts';
import { trackChanges } from './tracker.ts';
import type { ChangeSet } from './work.ts';

/** The runner's own view of an act's work. */
export interface Inspection {
  /** The changes so far. */
  span(): Promise<ChangeSet>;
  /** For when the model says that it has finished: the checks that it must fix, or the outcome that ends the act. */
  check(): Promise<Check[] | Outcome>;
  /** The changes that become the patch. */
  close(ending: StopReason): Promise<ChangeSet>;
}

/** An act that changed nothing is green only if nothing stood in its way. */
function hindrance(events: readonly RunEvent[]): Outcome | undefined {
  const denial = tallyOf(events).denied.at(-1);
  if (denial)
    return failed(
      'blocked',
      `Nothing was changed, and ${denial.tool_id} ${denial.subject} was declined: ${denial.reason}`,
    );
  const edit = events
    .filter((event) => event.type === 'tool_result')
    .findLast(({ tool_id }) => EDITORS.includes(tool_id));
  return edit?.ok === false
    ? failed('incomplete', `Nothing was changed, and ${edit.tool_id} ${edit.subject} failed: ${edit.outcome}`)
    : undefined;
}

export function inspect(session: Session, bench: Workbench, desk: ToolRuntime, baseline: Snapshot): Inspection {
  const { trees, config } = session;
  const tracker = trackChanges(session, baseline);
  const inScope = (change: Change): boolean => mayChange(session, desk.situation, change);
  const changesIn = (span: ChangeSet): Promise<Change[]> => trees.changes(baseline.tree, span.tree);
  /** What the checks ran on. It alone becomes the patch, whatever is written afterwards. */
  let checked: ChangeSet | undefined;

  return {
    span: tracker.span,

    async check() {
      // A background task could go on writing, or serve an old build to the checks.
      await desk.own.close?.();
      // Nor may what an earlier round of checks left help this one.
      await tracker.sweep(() => true);
      checked = await tracker.span();
      const changes = await changesIn(checked);
      const hindered = changes.every((change) => isMemory(session, change))
        ? hindrance(sinceClaim(session.events))
        : undefined;
      if (hindered) return hindered;
      if (config.task.verify.length === 0) return [];
      const strays = changes.filter((change) => !inScope(change));
      const { failures, span, rewritten } = await tracker.verify(checked, strays, () =>
        verify(session, bench, desk.context.signal),
      );
      checked = span;
      if (rewritten.length > 0)
        session.emit({
          type: 'warning',
          message: `The checks changed ${someOf(rewritten)}, and those changes are not in the patch.`,
        });
      // Work with files outside the plan cannot succeed whatever the checks say: it goes to a person first.
      return (await changesIn(span)).every(inScope) ? failures : [];
    },

    async close(ending) {
      if (ending.kind === 'finished' && checked) return checked;
      // Were they left, a later act would take them for somebody's changes to the plan's files.
      await tracker.sweep(inScope);
      return tracker.span();
    },
  };
}
