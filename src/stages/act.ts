import { type BudgetTracker, createBudgetTracker } from '../agent/budget.ts';
import type { ToolRuntime } from '../agent/call.ts';
import { requestApproval } from '../agent/control.ts';
import { actBrief, type PromptContext, SAY } from '../agent/prompts.ts';
import { type ApprovalRequest, type StopReason, stopped } from '../agent/stop-reason.ts';
import { type Check, isOutcome, type Outcome, outcomeOf } from '../core/result.ts';
import type { GateContext } from '../gate/call.ts';
import { checkScope } from '../gate/scope.ts';
import { isEmpty, scopeOf, without } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { type ApprovedPlan, admit } from './acting/admit.ts';
import { beginAttempt } from './acting/attempt.ts';
import { safeWorkOf } from './acting/bounds.ts';
import { claim } from './acting/claim.ts';
import { conclude } from './acting/conclude.ts';
import { inspect } from './acting/inspection.ts';
import { progressNote } from './acting/progress.ts';
import { converse, deadlineOf, modelFor, openAgent } from './session/conversation.ts';
import { type Checkpoint, renewing } from './session/lease.ts';
import type { Session } from './session/session.ts';
import { readState } from './session/state.ts';
import { openDesk, type Workbench, warmUp, withWorkbench } from './session/workbench.ts';

/** Does the work at the desk. `check` is for when it claims to have finished. */
type Driver = (desk: ToolRuntime, check: () => Promise<Check[] | Outcome>) => Promise<StopReason>;

/** Where an act starts from. */
export interface Start {
  /** The tree to work from, and what the model is told of it. */
  tree: string;
  note?: string;
  /** A transcript to go on from. */
  resume?: string;
  /** Works in place of the model. */
  drive?: Driver;
}

const problemsWith = (pause: ApprovalRequest, plan: Plan, situation: GateContext): string[] =>
  isEmpty(without(pause, plan)) && !pause.budget ? [SAY.askForSomething] : checkScope(pause, situation);

async function modelDriver(
  session: Session,
  { plan, grant }: ApprovedPlan,
  start: Start,
  meter: BudgetTracker,
): Promise<Driver> {
  const model = await modelFor(session, 'act', plan.budget);
  const brief = (about: PromptContext): string => actBrief(about, plan, grant.notes, start.note);
  return (desk, check) => {
    const tool = requestApproval((pause) => problemsWith(pause, plan, desk.situation));
    return converse(openAgent(session, { model, meter, desk, tool, asked: plan, brief, resume: start.resume }), check);
  };
}

async function carryOut(session: Session, bench: Workbench, admitted: ApprovedPlan, start: Start): Promise<Outcome> {
  const { state, plan, grant, now } = admitted;
  const meter = createBudgetTracker(plan.budget, state.spent);
  const { signal, stop } = deadlineOf(session, meter);
  // Whatever needs a key or a server comes before the claim, so that the lack of one does not use the approval up.
  const drive = start.drive ?? (await modelDriver(session, admitted, start, meter));
  const desk = await openDesk(session, bench, { approved: { ...scopeOf(plan), trust: grant.trust }, signal });
  signal.throwIfAborted();
  await claim(session, admitted);

  const { situation } = desk;
  const inspection = inspect(session, bench, desk, admitted.span.baseline);
  const note = (): string => progressNote(session.events, start.note);
  const checkpoint = async (): Promise<Checkpoint> => ({
    work: await safeWorkOf(session, situation, await inspection.span(), note()),
    spent: meter.spent(),
  });
  const ending = await renewing(session, { lose: stop, checkpoint }, async () => {
    await session.trees.move(now.tree, start.tree);
    beginAttempt(session, admitted);
    return drive(desk, inspection.check);
  }).catch((error) => stopped(outcomeOf(error)));

  await bench.close();
  const span = await inspection.close(ending);
  return conclude(session, admitted, { ending, span, situation, spent: meter.spent(), note: note() });
}

export const actOn = (session: Session, admitted: ApprovedPlan, start?: Start): Promise<Outcome> =>
  withWorkbench(session, { mode: 'act', needed: admitted.plan.sandbox }, (bench) =>
    carryOut(session, bench, admitted, start ?? { tree: admitted.span.tree, note: admitted.state.work?.note }),
  );

export async function actStep(session: Session): Promise<Outcome> {
  warmUp(session, 'act');
  const state = await readState(session);
  if (state.phase === 'idle') return { status: 'no_changes', summary: 'The last planning run found nothing to do.' };
  // An earlier job of the same CI run may have claimed the approval for this one.
  const claimed = state.lease?.stage === 'act' && state.lease.holder.id === session.holder.id;
  const admitted = await admit(session, state, [claimed ? 'acting' : 'proposed']);
  return isOutcome(admitted) ? admitted : actOn(session, admitted);
}
