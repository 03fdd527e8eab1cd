// Stages on different machines have different trails. Each leaves its digest in the shared state, for the next to name.
import fs from 'node:fs';
import path from 'node:path';
import { lastSeal } from '../audit/trail.ts';
import type { RunEvent } from '../events/event.ts';
import type { RunContext } from './context.ts';
import type { Run } from './run.ts';

/** A stage with none of these, such as an idle tick or a stranger's comment, names the trail before it but leaves no digest of its own. */
const NOTABLE = new Set<RunEvent['type']>([
  'model_request',
  'plan_ready',
  'approval',
  'rejection',
  'patch',
  'published',
]);

/** The digest of the last stage's trail, unless this stage goes on in the same file. */
export async function previousTrail({
  context: { folder, thread, stage },
  taskState,
}: Run): Promise<string | undefined> {
  if (!taskState.store.shared) {
    const besidePlan = path.join(path.dirname(folder.planFile), path.basename(folder.audit));
    return besidePlan === folder.audit ? undefined : lastSeal(besidePlan);
  }
  // The job that publishes for a read-only one has that job's run folder, which is newer than the state.
  if (thread && stage === 'publish' && fs.existsSync(folder.audit)) return undefined;
  // The stage itself reports a state that cannot be read.
  return (await taskState.stored().catch(() => undefined))?.history?.trail;
}

export async function leaveTrailDigest({ context, taskState }: Run, trail: string): Promise<void> {
  const { events, thread, config } = context;
  if (!taskState.store.shared || thread?.readOnly || !events.some(({ type }) => NOTABLE.has(type))) return;
  const approvers = config.policy.map(({ approvals: { permission, users, teams, count, self, short } }) => {
    return { permission, users, teams, count, self, short };
  });
  await taskState.update((state) =>
    state.phase === 'empty' && !state.lease && !state.setback
      ? { status: 'skipped', summary: 'There is no history to add to.' }
      : { ...state, history: { ...state.history, trail, approvers } },
  );
}

/** The digest for a commit and its pull request: that of the act's trail, or of this one so far if it holds the act. */
export function latestTrail({ events, trail }: RunContext): string | undefined {
  const acted = events.some(({ type }) => type === 'approval');
  const previous = events.find((event) => event.type === 'session_start')?.previous_trail;
  return (acted ? undefined : (previous ?? trail.continues())) ?? trail.head();
}
