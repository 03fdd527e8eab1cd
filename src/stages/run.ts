import { type ActRecord, currentPlan, mustPublish, type State } from '../approval/state.ts';
import { locatePatch, patchStatus, snapshotWith } from '../changes/saved-patch.ts';
import { precheck } from '../checks/precheck.ts';
import { isOutcome, type Outcome } from '../core/result.ts';
import { needsModel } from '../plan/draft.ts';
import { awaitsMerge } from '../publishing/merged.ts';
import { type ApprovedPlan, admit } from '../revisions/admit.ts';
import { baseDigest } from '../revisions/basis.ts';
import { hidesWork } from '../revisions/carry-over.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Run } from '../runtime/run.ts';
import { carryOut } from './act.ts';
import { makePlan } from './plan.ts';
import { publish } from './publish.ts';
import { recover } from './recover.ts';

const waiting = (summary: string): Outcome => ({ status: 'waiting', summary });

const BUSY = waiting('Another run is working on this task.');

const isOutdated = ({ reason }: Outcome): boolean => reason === 'stale' || reason === 'expired';

/** A stage that was cancelled, or whose agent never started, has not failed at the task. */
const wasInterrupted = ({ status, not_started }: ActRecord): boolean => status === 'cancelled' || not_started === true;

const stillFailing = ({ status, reason, summary }: Outcome): Outcome => ({
  status: status === 'invalid' ? status : 'failed',
  reason,
  repeated: true,
  summary: `The last run failed. Nothing is tried again until the base changes, or \`runner retry\` or \`runner continue\` is run.\n${summary}`,
});

/** One tick: whichever of plan, act and publish are due. */
export async function tick(run: Run): Promise<Outcome> {
  const state = await run.taskState.current();
  if (isOutcome(state)) return state;
  const waits = await whyWait(run, state);
  if (waits) return waits;
  if (mustPublish(state)) {
    const outcome = await publish(run);
    // A result that can never be published goes into a new plan. A look-up that failed may work next time.
    if (outcome.status !== 'not_approved' || outcome.reason === 'unauthorized') return outcome;
  }
  const outcome = await planOrAct(run, state);
  if (outcome.reason === 'used') return BUSY;
  return outcome.status === 'succeeded' && mustPublish(await run.taskState.stored()) ? publish(run) : outcome;
}

/** Why a tick would only wait, if it would. It forks nothing and runs nothing. */
export async function whyWait(run: Run, state: State): Promise<Outcome | undefined> {
  const { context, workspace } = run;
  const { phase, publication } = state;
  if (state.lease) return BUSY;
  if (mustPublish(state) || wasCutShort(state)) return undefined;
  if (phase === 'proposed') {
    const approved = await admit(run, state, 'proposed');
    if (!isOutcome(approved) || !isOutdated(approved)) return waitingFor(approved);
  }
  if (phase === 'published' && (await awaitsMerge(context, workspace.git, state))) {
    return waiting(`The last result awaits merging: ${publication?.pr_url ?? publication?.branch}`);
  }
  return tooSoon(context, state);
}

const waitingFor = (approved: ApprovedPlan | Outcome): Outcome | undefined =>
  isOutcome(approved) && approved.reason === 'missing' ? waiting(approved.summary) : undefined;

const wasCutShort = ({ phase, setback, acted }: State): boolean =>
  phase === 'stopped' && !setback && acted !== undefined && wasInterrupted(acted);

async function planOrAct(run: Run, state: State): Promise<Outcome> {
  const underWay = hidesWork(state) || (state.phase === 'stopped' && state.acted?.status === 'cancelled');
  const nothingToDo = async (): Promise<Outcome | undefined> =>
    underWay ? undefined : precheck(run.context, run.workspace);
  // A diff that has been approved needs no second opinion on whether there is work.
  const due = currentPlan(state)?.rehearsal
    ? ((await actIfDue(run, state)) ?? (await nothingToDo()))
    : ((await nothingToDo()) ?? (await actIfDue(run, state)));
  const settled =
    due ?? (await whyNotPlan(run, state)) ?? tooSoon(run.context, state) ?? (await dayUsedUp(run.context));
  if (settled) return settled;
  const planned = await makePlan(run, state.setback?.outcome.status === 'cancelled' ? 'continue' : undefined);
  if (planned.status !== 'planned') return planned;
  const acted = await actIfDue(run, await run.taskState.stored());
  return acted && acted.status !== 'waiting' ? acted : planned;
}

/** Acts on the plan that is approved or was interrupted. Undefined when there is none, or it is out of date. */
async function actIfDue(run: Run, state: State): Promise<Outcome | undefined> {
  if (wasCutShort(state)) {
    const outcome = (await dayUsedUp(run.context)) ?? (await recover(run, 'continue'));
    return isOutdated(outcome) ? undefined : outcome;
  }
  if (state.phase !== 'proposed') return undefined;
  const approved = await admit(run, state, 'proposed');
  if (isOutcome(approved)) return isOutdated(approved) ? undefined : (waitingFor(approved) ?? approved);
  return (needsModel(approved.plan) ? await dayUsedUp(run.context) : undefined) ?? carryOut(run, approved);
}

/** The task's `every`. A planning that was interrupted may go on at once. */
function tooSoon({ config: { task }, now }: RunContext, { history, setback }: State): Outcome | undefined {
  if (!task.every || !history?.planned_at) return undefined;
  if (setback && wasInterrupted({ ...setback.outcome, not_started: setback.not_started })) return undefined;
  const due = new Date(Date.parse(history.planned_at) + task.every * 1000);
  return now() < due.getTime()
    ? waiting(`The task's \`every\` allows the next planning at ${due.toISOString()}.`)
    : undefined;
}

async function dayUsedUp({ spending }: RunContext): Promise<Outcome | undefined> {
  const usedUp = await spending?.usedUp();
  return usedUp && waiting(usedUp.summary);
}

/** Why no new plan is due in this state, if none is. */
async function whyNotPlan({ context, workspace: { trees } }: Run, state: State): Promise<Outcome | undefined> {
  const { phase, acted, setback, work } = state;
  const now = await snapshotWith(trees, work);
  const base = baseDigest(context, now.commit);
  if (setback?.planning?.base === base && !wasInterrupted({ ...setback.outcome, not_started: setback.not_started })) {
    return stillFailing(setback.outcome);
  }
  const delivered = phase === 'published' || (phase === 'done' && acted?.status === 'succeeded' && !mustPublish(state));
  const changes = delivered && (await locatePatch(trees, now, work));
  if (changes && work && (await patchStatus(trees, now, changes, work)) === 'uncommitted') {
    return waiting('The last result awaits a commit in the working tree.');
  }
  if (state.base !== base) return undefined;
  if (phase === 'stopped' && acted && !wasInterrupted(acted)) return stillFailing(acted);
  const why = phase === 'closed' ? 'The last plan was closed' : delivered && 'The last result was not taken';
  return why ? { status: 'no_changes', summary: `${why}, and nothing has changed since.` } : undefined;
}
