import { requestApproval } from '../agent/control.ts';
import { type Ending, type Pause, stopped } from '../agent/ending.ts';
import { createMeter } from '../agent/meter.ts';
import { actBrief } from '../agent/prompts.ts';
import { type Check, failed, isOutcome, type Outcome, outcomeOf } from '../events/result.ts';
import { tallyOf } from '../events/tally.ts';
import type { Situation } from '../gate/call.ts';
import { checkScope } from '../gate/scope.ts';
import { isEmpty, scopeOf, without } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';
import { type Admission, admit } from './admit.ts';
import { beginAttempt } from './attempt.ts';
import { verify } from './checks.ts';
import { claim } from './claim.ts';
import { conclude } from './conclude.ts';
import { converse, deadlineOf, modelFor, openAgent } from './conversation.ts';
import { renewing } from './lease.ts';
import type { Session } from './session.ts';
import { readState } from './state.ts';
import { trackChanges } from './tracker.ts';
import { dropping, leaks, mayChange, progressNote, type Span, workOf } from './work.ts';
import { openDesk, type Workbench, withWorkbench } from './workbench.ts';

/** Where an act starts from. */
export interface Start {
  /** The tree to work from, and what the model is told of it. */
  tree: string;
  note?: string;
  /** A transcript to go on from. */
  resume?: string;
}

function problemsWith(pause: Pause, plan: Plan, situation: Situation): string[] {
  if (isEmpty(without(pause, plan)) && !pause.budget) {
    return [
      'Name the commands, paths, hosts or tools that the plan lacks, or set budget. To ask something, call ask_question.',
    ];
  }
  return checkScope(pause, situation);
}

async function carryOut(session: Session, bench: Workbench, admitted: Admission, start: Start): Promise<Outcome> {
  const {
    state,
    plan,
    grant,
    now,
    span: { baseline },
  } = admitted;
  const { trees } = session;
  const meter = createMeter(plan.budget, state.spent);
  const { signal, stop } = deadlineOf(session, meter);
  const model = await modelFor(session, 'act', plan.budget);
  const desk = await openDesk(session, bench, { approved: { ...scopeOf(plan), trust: grant.trust }, signal });
  const { situation } = desk;
  const tracker = trackChanges(session, baseline);
  const note = (): string => progressNote(session.events, start.note);
  /** The tree that passed the checks. It alone becomes the patch, whatever is written afterwards. */
  let verified: Span | undefined;

  async function check(): Promise<Check[] | Outcome> {
    // A background task could go on writing, or serve an old build to the checks.
    await desk.own.close?.();
    const span = await tracker.span();
    const changes = await trees.changes(baseline.tree, span.tree);
    const denial = tallyOf(session.events).denied.at(-1);
    if (changes.length === 0 && denial) {
      return failed(
        'blocked',
        `Nothing was changed, and ${denial.tool_id} ${denial.subject} was declined: ${denial.reason}`,
      );
    }
    const strays = changes.filter((change) => !mayChange(session, situation, change));
    const checked =
      plan.checks.length > 0
        ? await tracker.verify(span, strays, () => verify(session, bench, signal))
        : { failures: [], span };
    // With files outside the plan the checks decide nothing yet, because a person must first allow those.
    const left = await trees.changes(baseline.tree, checked.span.tree);
    if (checked.failures.length > 0 && left.every((change) => mayChange(session, situation, change)))
      return checked.failures;
    verified = checked.span;
    return [];
  }

  async function checkpoint(): Promise<{ spent: typeof state.spent; work?: typeof state.work }> {
    const span = await dropping(session, await tracker.span(), (change) => !mayChange(session, situation, change));
    const work = await workOf(session, span, note());
    return { spent: meter.spent(), work: (await leaks(session, span, work)).length > 0 ? undefined : work };
  }

  async function work(): Promise<Ending> {
    await trees.move(now.tree, start.tree);
    beginAttempt(session, admitted);
    const tool = requestApproval((pause) => problemsWith(pause, plan, situation));
    const brief = (about: Parameters<typeof actBrief>[0]): string => actBrief(about, plan, grant.notes, start.note);
    return converse(openAgent(session, { model, meter, desk, tool, asked: plan, brief, resume: start.resume }), check);
  }

  // All that can fail for want of a key or a server has been tried, so such a failure does not use the approval up.
  signal.throwIfAborted();
  await claim(session, admitted);
  const ending = await renewing(session, { lose: stop, checkpoint }, work).catch((error) => stopped(outcomeOf(error)));
  await Promise.allSettled(bench.open.splice(0).map((one) => one.close?.()));
  // Were they left, a later act would take them for somebody's changes to the plan's files.
  if (ending.kind !== 'finished') await tracker.sweep((change) => mayChange(session, situation, change));
  const span = (ending.kind === 'finished' && verified) || (await tracker.span());
  return conclude(session, admitted, { ending, span, situation, spent: meter.spent(), note: note() });
}

export const actOn = (session: Session, admitted: Admission, start?: Start): Promise<Outcome> =>
  withWorkbench(session, { mode: 'act', needed: admitted.plan.sandbox }, (bench) =>
    carryOut(session, bench, admitted, start ?? { tree: admitted.span.tree, note: admitted.state.work?.note }),
  );

export async function actStep(session: Session): Promise<Outcome> {
  const state = await readState(session);
  if (state.phase === 'idle') return { status: 'no_changes', summary: 'The last planning run found nothing to do.' };
  // An earlier job of the same CI run may have claimed the approval for this one.
  const claimed = state.lease?.stage === 'act' && state.lease.holder.id === session.holder.id;
  const admitted = await admit(session, state, [claimed ? 'acting' : 'proposed']);
  return isOutcome(admitted) ? admitted : actOn(session, admitted);
}
