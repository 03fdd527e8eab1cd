import { submitPlan } from '../agent/control.ts';
import { createMeter } from '../agent/meter.ts';
import { planBrief } from '../agent/prompts.ts';
import { currentPlan, type State } from '../approval/state.ts';
import { endedBy, type Outcome } from '../events/result.ts';
import { tallyOf } from '../events/tally.ts';
import { checkScope } from '../gate/scope.ts';
import { limitsFor, NOTHING_SPENT } from '../plan/budget.ts';
import { draftOf, NO_SCOPE } from '../plan/draft.ts';
import type { Draft, Plan } from '../plan/plan.ts';
import { inside } from '../workspace/files.ts';
import type { Snapshot } from '../workspace/snapshot.ts';
import { locateWork, patchOf, type Span } from './acting/work.ts';
import { baseOf } from './planning/basis.ts';
import { gatherEvidence } from './planning/evidence.ts';
import { propose } from './planning/propose.ts';
import { precheck, verify } from './session/checks.ts';
import { converse, deadlineOf, modelFor, openAgent } from './session/conversation.ts';
import { newLease, renewing } from './session/lease.ts';
import type { Session } from './session/session.ts';
import { acting } from './session/situation.ts';
import { advance } from './session/state.ts';
import { openDesk, type Workbench, withWorkbench } from './session/workbench.ts';

const MAX_PATCH_SHOWN = 20_000;

type Asked = Pick<Plan, 'inputs' | 'request'>;

/** The plan that the next one revises: one that was sent back, or one that holds saved work. */
function previousPlan(state: State): Plan | undefined {
  const plan = currentPlan(state);
  const open = state.phase === 'rejected' || (state.phase === 'proposed' && (plan?.work || state.feedback.length > 0));
  return open ? plan : undefined;
}

/** A revision, or a second try, is of the same request unless it is given another. */
function askedOf({ options, config }: Session, earlier?: Partial<Asked>): Asked {
  const kept = Object.entries(earlier?.inputs ?? {}).filter(([name]) => name in config.inputs);
  return {
    inputs: { ...config.inputs, ...Object.fromEntries(kept), ...options.inputs },
    request: options.request || (earlier?.request ?? ''),
  };
}

/** Saved work goes into the next plan if it still applies. */
async function carriedWork(
  session: Session,
  state: State,
  now: Snapshot,
): Promise<{ span: Span; note?: string; patch?: string }> {
  const work = previousPlan(state) && state.work;
  const span = await locateWork(session, now, work);
  if (span) return { span, note: work?.note, patch: work && patchOf(work).toString().slice(0, MAX_PATCH_SHOWN) };
  session.emit({
    type: 'warning',
    message: 'The saved work no longer applies to these files, so the plan starts afresh.',
  });
  return { span: { baseline: now, tree: now.tree } };
}

interface Start {
  state: State;
  now: Snapshot;
  asked: Asked;
  /** A transcript to go on from. */
  resume?: string;
}

async function explore(session: Session, bench: Workbench, { state, now, asked, resume }: Start): Promise<Outcome> {
  const { config, thread, workspace } = session;
  const { task, policy } = config;
  const budget = limitsFor('act', task.limits, policy);
  const meter = createMeter(limitsFor('plan', task.limits, policy), NOTHING_SPENT);
  const { signal, stop } = deadlineOf(session, meter);
  const model = await modelFor(session, 'plan', budget);
  const evidence = gatherEvidence(session, bench, signal);
  const desk = await openDesk(session, bench, { signal });
  desk.context.probe = evidence.probe;

  const previous = previousPlan(state);
  const { span, note, patch } = await carriedWork(session, state, now);
  const planning = {
    checks: task.verify,
    probes: task.probes,
    thread: await thread?.context(),
    previous,
    feedback: previous ? state.feedback.flatMap(({ text }) => text || []) : [],
    work: patch,
  };
  const tool = submitPlan((draft) => checkScope(draft, { ...acting(bench.place), sandboxed: bench.level !== 'none' }));
  const agent = openAgent(session, {
    model,
    meter,
    desk,
    tool,
    asked,
    resume,
    brief: (about) => planBrief(about, planning),
  });

  return renewing(session, { lose: stop }, async () => {
    const ending = await converse(agent, () => verify(session, bench, signal));
    if (ending.kind === 'stopped') return ending.outcome;
    if (ending.kind === 'finished') {
      await advance(session, { type: 'find_nothing' });
      return { status: 'no_changes', summary: ending.summary };
    }
    const question = ending.kind === 'asked' ? ending.question : undefined;
    const paths = note === undefined ? [] : (previous?.paths ?? []);
    const draft: Draft =
      ending.kind === 'submitted'
        ? draftOf(ending.draft)
        : { summary: 'The model needs an answer before it can plan.', findings: '', steps: [], ...NO_SCOPE, paths };
    const read = [...(previous?.basis.read ?? []), ...[...desk.read].flatMap((file) => inside(workspace, file) ?? [])];
    const found = { evidence: question ? [] : await evidence.complete(), sandbox: bench.level, read };
    const requested_by = previous?.requested_by ?? thread?.requester;
    return propose(session, state, { ...draft, ...asked, ...found, requested_by, question, budget, span, note });
  });
}

/** Plans without the precheck. `again` repeats a planning that failed; with `resume`, from its transcript. */
export async function makePlan(session: Session, again?: { resume?: string }): Promise<Outcome> {
  const now = await session.trees.snapshot();
  const state = await advance(session, { type: 'explore', lease: newLease(session, 'plan') });
  const asked = askedOf(session, (again && state.setback?.inputs && state.setback) || previousPlan(state));
  const start = { state, now, asked, resume: again?.resume };
  const outcome = await withWorkbench(session, { mode: 'plan' }, (bench) => explore(session, bench, start)).catch(
    endedBy(session.signal),
  );
  if (['planned', 'no_changes', 'needs_approval', 'not_approved'].includes(outcome.status)) return outcome;

  // A failure that was paid for is not tried again by a tick until something changes.
  const paid = outcome.status !== 'cancelled' && tallyOf(session.events).usage.requests > 0;
  const setback = session.redactor.value({ outcome, base: paid ? baseOf(session, now) : undefined, ...asked });
  await advance(session, { type: 'set_back', setback });
  return outcome;
}

export const planStep = async (session: Session): Promise<Outcome> => (await precheck(session)) ?? makePlan(session);
