import { invalid, isOutcome, type Outcome, refused } from '../core/result.ts';
import { NOTHING_SPENT, type Spent } from '../plan/budget.ts';
import { isIntact } from '../plan/id.ts';
import type { Plan } from '../plan/plan.ts';
import {
  type ActRecord,
  type Approval,
  currentPlan,
  EMPTY,
  type Grant,
  type Lease,
  type Phase,
  type Publication,
  type SavedPatch,
  type State,
  type TaskHistory,
} from './state.ts';

/** Everything that can happen to a task's state, whether a command or a comment asked for it. */
export type Transition =
  /** `after` is the history that the planning was decided on. */
  | { type: 'explore'; lease: Lease; history?: TaskHistory; after?: TaskHistory }
  | { type: 'propose'; plan: Plan; work?: SavedPatch; spent?: Spent }
  | { type: 'find_nothing' }
  | { type: 'set_back'; setback: NonNullable<State['setback']> }
  | { type: 'approve'; id: string; approval?: Approval }
  | { type: 'reject'; id: string; by: string; feedback: string; close?: { base: string } }
  | { type: 'claim'; id: string; lease: Lease; grant: Grant; resume: boolean }
  | { type: 'progress'; until: string; spent?: Spent; work?: SavedPatch }
  | { type: 'end'; acted: ActRecord; spent: Spent; work?: SavedPatch; base: string }
  | { type: 'publish'; id: string; publication: Publication };

export interface Actor {
  /** The id under which it holds, or would hold, the lease. */
  holder: string;
  now: number;
}

const KEPT_REVISIONS = 10;

export const INTERRUPTED: Outcome = { status: 'cancelled', summary: 'The last run was interrupted before it ended.' };

const SPENT_APPROVAL = refused('used', 'This plan has been carried out. Make a new one with `runner plan`.');
const REJECTED = refused('rejected', 'This plan was rejected. Make the next revision with `runner plan`.');
const NO_PLAN = refused('missing', 'There is no plan yet. Make one with `runner plan`.');

/** Why a plan in this phase is not open to a decision or a first act. */
const NOT_OPEN: Record<Exclude<Phase, 'proposed'>, Outcome> = {
  empty: NO_PLAN,
  idle: refused('stale', 'A later planning run found nothing to do, which voids this plan.'),
  rejected: REJECTED,
  closed: REJECTED,
  acting: refused('used', 'Another run is acting on this plan.'),
  stopped: refused(
    'used',
    'An act has used this approval and did not finish. Use `runner continue` or `runner retry`.',
  ),
  done: SPENT_APPROVAL,
  published: SPENT_APPROVAL,
};

/** The current plan, if `id` names it and it is whole and in one of the `phases`. */
export function planIn(state: State, id: string | undefined, phases: readonly Phase[]): Plan | Outcome {
  const plan = currentPlan(state);
  if (!plan) return NO_PLAN;
  const { id: current, revision } = plan;
  if (!isIntact(plan)) {
    return refused(
      'tampered',
      `The stored plan no longer matches its id ${current}. Make a new one with \`runner plan\`.`,
    );
  }
  if (id !== undefined && id !== current) {
    const next = `The current plan is revision ${revision}, ${current}; read it with \`runner show\`.`;
    return state.retired.includes(id)
      ? refused('stale', `Plan ${id} was replaced by a newer revision. ${next}`)
      : refused('missing', `No plan has the id ${id}. ${next}`);
  }
  if (phases.includes(state.phase)) return plan;
  return state.phase === 'proposed'
    ? refused('missing', 'This plan has not been carried out yet.')
    : NOT_OPEN[state.phase];
}

/** Like `planIn`, for the moves that an expired plan rules out. */
export function livePlanIn(
  state: State,
  id: string | undefined,
  phases: readonly Phase[],
  now: number,
): Plan | Outcome {
  const plan = planIn(state, id, phases);
  if (isOutcome(plan) || now < Date.parse(plan.expires)) return plan;
  return refused('expired', `This plan expired at ${plan.expires}. Make a new one with \`runner plan\`.`);
}

/** The state once the lease's holder is known to be gone. */
export function abandoned({ lease, ...state }: State, outcome = INTERRUPTED): State {
  if (lease?.stage === 'act') return { ...state, phase: 'stopped', acted: outcome };
  return { ...state, setback: { outcome, planning: lease?.planning } };
}

/** What carries over when the current plan gives way. */
const voided = (state: State): State => ({
  ...EMPTY,
  revisions: state.revisions,
  publication: state.publication,
  thread: state.thread,
  history: state.history,
  worktree: state.worktree,
  retired: [...new Set([...state.retired, ...state.revisions.slice(-1).map((plan) => plan.id)])],
});

/** An earlier revision is only read, and ten copies of a diff would make the state large. */
const withoutPatch = (plan: Plan): Plan =>
  plan.work?.patch ? { ...plan, work: { ...plan.work, patch: undefined } } : plan;

function propose(state: State, { plan, work, spent }: Extract<Transition, { type: 'propose' }>): State | Outcome {
  const next = voided(state);
  if (next.retired.includes(plan.id)) return planIn(state, plan.id, []) as Outcome;
  return {
    ...next,
    phase: 'proposed',
    revisions: [...state.revisions.map(withoutPatch), plan].slice(-KEPT_REVISIONS),
    feedback: state.feedback,
    spent: spent ?? NOTHING_SPENT,
    approved_work: work,
    work,
  };
}

/** What is left of a move when the store cannot take its work: the spending, and that the stage has failed. */
export function withoutWork(move: Transition, outcome: Outcome): Transition | undefined {
  if (move.type === 'progress') return { ...move, work: undefined };
  if (move.type === 'end') return { ...move, acted: outcome, work: undefined };
  if (move.type !== 'set_back') return undefined;
  const { planning } = move.setback;
  return { ...move, setback: { outcome, planning: planning && { ...planning, work: undefined } } };
}

const onPlan = (plan: Plan | Outcome, next: (plan: Plan) => State | Outcome): State | Outcome =>
  isOutcome(plan) ? plan : next(plan);

/** The state after a move, or why the move is refused. A lease in `state` is taken to be alive. */
export function transition(state: State, move: Transition, { holder, now }: Actor): State | Outcome {
  const { lease, ...free } = state;
  if (lease && lease.holder.id !== holder) {
    const doing = lease.stage === 'act' ? 'acting on this plan' : 'planning this task';
    return refused('used', `Another run is ${doing}. Wait for it to end.`);
  }
  const lost = refused('used', 'Another run took this task over, because this one had stopped renewing its claim.');

  switch (move.type) {
    case 'explore': {
      if (move.after && move.after.planned_at !== state.history?.planned_at) {
        return refused('used', 'Another run planned this task while this one was starting. Read that plan first.');
      }
      const history = move.history ? { ...state.history, ...move.history } : state.history;
      return lease?.stage === 'act'
        ? NOT_OPEN.acting
        : { ...state, lease: move.lease, worktree: move.lease.worktree, history };
    }
    case 'propose':
      return propose(state, move);
    case 'find_nothing':
      return { ...voided(state), phase: 'idle' };
    case 'set_back':
      return lease?.stage === 'plan' ? { ...free, setback: move.setback } : lost;
    case 'approve':
      return onPlan(livePlanIn(state, move.id, ['proposed'], now), ({ question, amendment }) =>
        question && !amendment
          ? invalid('This revision is a question, not a plan. Answer it with `runner reject --feedback`.')
          : { ...state, approvals: [...state.approvals, ...(move.approval ? [move.approval] : [])] },
      );
    case 'reject':
      return onPlan(planIn(state, move.id, ['proposed', 'rejected', 'closed', 'stopped']), ({ id }) => ({
        ...state,
        phase: move.close ? 'closed' : 'rejected',
        base: move.close?.base,
        approvals: [],
        feedback: [
          ...state.feedback.filter((one) => one.plan_id !== id || one.text !== move.feedback),
          { plan_id: id, by: move.by, text: move.feedback },
        ].slice(-KEPT_REVISIONS),
      }));
    case 'claim': {
      // One job of a CI run may claim for the next, which then finds its own lease.
      const phase = lease?.stage === 'act' ? 'acting' : move.resume ? 'stopped' : 'proposed';
      const claimed = { lease: move.lease, grant: move.grant, feedback: [], acted: undefined, setback: undefined };
      return onPlan(livePlanIn(state, move.id, [phase], now), () => ({
        ...state,
        ...claimed,
        worktree: move.lease.worktree,
        phase: 'acting',
      }));
    }
    case 'progress':
      if (!lease) return lost;
      if (lease.planning) {
        const { spent = lease.planning.spent, work = lease.planning.work } = move;
        return { ...state, lease: { ...lease, until: move.until, planning: { ...lease.planning, spent, work } } };
      }
      return {
        ...state,
        lease: { ...lease, until: move.until },
        spent: move.spent ?? state.spent,
        work: move.work ?? state.work,
      };
    case 'end': {
      if (lease?.stage !== 'act') return lost;
      const { acted, spent, work, base } = move;
      const done = acted.status === 'succeeded' || acted.status === 'no_changes';
      return { ...free, phase: done ? 'done' : 'stopped', acted, spent, work, base };
    }
    case 'publish':
      return onPlan(planIn(state, move.id, ['done', 'published']), () => ({
        ...state,
        phase: 'published',
        publication: move.publication,
      }));
  }
}
