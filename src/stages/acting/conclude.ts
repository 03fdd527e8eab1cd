import type { ApprovalRequest, StopReason } from '../../agent/stop-reason.ts';
import type { SavedPatch } from '../../approval/state.ts';
import { failed, isOutcome, type Outcome, outcomeOf } from '../../core/result.ts';
import { someOf } from '../../core/wording.ts';
import type { GateContext } from '../../gate/call.ts';
import { checkScope } from '../../gate/scope.ts';
import { isNested } from '../../git/trees.ts';
import { remove, writeAtomic } from '../../os/files.ts';
import { extended, type Spent } from '../../plan/budget.ts';
import { literalGlob, NO_SCOPE, union, without } from '../../plan/draft.ts';
import { baseOf } from '../planning/basis.ts';
import { commandLine, propose } from '../planning/propose.ts';
import { reportOf, resultOf, type Session } from '../session/session.ts';
import { advance } from '../session/state.ts';
import type { ApprovedPlan } from './admit.ts';
import { EDITORS, leaks, mayChange } from './bounds.ts';
import { sinceClaim } from './progress.ts';
import { type ChangeSet, patchOf, workOf } from './work.ts';

/** More files than this outside the plan is an accident, and nobody would review the list. */
const MAX_STRAYS = 100;

/** How an act's conversation ended, and what it left. */
export interface Aftermath {
  ending: StopReason;
  span: ChangeSet;
  situation: GateContext;
  spent: Spent;
  note: string;
}

type Request = ApprovalRequest & { question?: string };

/** Proposes the approved plan again with one addition, and the work so far. */
export function amend(
  session: Session,
  { state, plan }: ApprovedPlan,
  { question, ...request }: Request,
  { span, spent, note }: Pick<Aftermath, 'span' | 'spent' | 'note'>,
): Promise<Outcome> {
  const budget = request.budget ? extended(plan.budget, spent, session.config.policy) : plan.budget;
  const amendment = { ...request, ...without(request, plan), of: plan.id };
  return propose(session, state, {
    ...plan,
    ...union(plan, request),
    budget,
    amendment,
    question,
    read: plan.basis.read,
    span,
    note,
    spent,
  });
}

/** What a person must decide before the work can stand, if anything. */
async function requestOf(
  session: Session,
  { grant }: ApprovedPlan,
  aftermath: Aftermath,
  work: SavedPatch,
): Promise<Request | Outcome | undefined> {
  const { ending, span, situation } = aftermath;
  const changes = await session.trees.changes(span.baseline.tree, span.tree);
  const strays = changes.filter((change) => !mayChange(session, situation, change));
  const files = strays.map((change) => change.path);
  const paths = files.map(literalGlob);
  const forbidden =
    files.length > MAX_STRAYS ? ['There are too many to review.'] : checkScope({ ...NO_SCOPE, paths }, situation);
  if (strays.some(isNested)) forbidden.push('A submodule or a nested repository cannot go into a patch.');
  if (forbidden.length > 0) {
    return failed(
      'out_of_scope',
      `Files outside the plan were changed: ${someOf(files)}. ${forbidden.slice(0, 3).join(' ')}`,
    );
  }

  const nothing = { ...NO_SCOPE, paths, budget: false };
  if (ending.kind === 'paused') return { ...ending.pause, ...union(ending.pause, nothing) };
  if (ending.kind === 'asked') return { ...nothing, reason: 'The model has a question.', question: ending.question };
  if (files.length > 0) return { ...nothing, reason: `Approved commands wrote outside the plan: ${someOf(files)}.` };
  if (work.lines > (grant.diff_lines ?? work.lines)) {
    return {
      ...nothing,
      reason: `The patch has ${work.lines} lines, and the standing approval ${grant.rule} allows ${grant.diff_lines}.`,
    };
  }
  return undefined;
}

/** A file that git ignores never reaches the patch, which the model cannot know and a reviewer should. */
async function warnOfIgnored({ events, git, emit }: Session, { files }: SavedPatch): Promise<void> {
  const edits = sinceClaim(events).flatMap((event) =>
    event.type === 'tool_result' && event.ok && EDITORS.includes(event.tool_id) ? event.subject : [],
  );
  const absent = [...new Set(edits)].filter((file) => !files.includes(file));
  const ignored = absent.length > 0 && (await git.try(['check-ignore', '-z', '--stdin'], { input: absent.join('\0') }));
  if (ignored)
    emit({
      type: 'warning',
      message: `Git ignores ${someOf(ignored.split('\0').slice(0, -1))}, so the patch lacks what was written there.`,
    });
}

function outcomeFor(session: Session, ending: StopReason, work: SavedPatch): Outcome {
  if (ending.kind === 'finished')
    return { status: work.files.length > 0 ? 'succeeded' : 'no_changes', summary: ending.summary };
  const outcome = ending.kind === 'stopped' ? ending.outcome : failed('internal', `Act ended as ${ending.kind}.`);
  const next = `\`${commandLine(session, 'continue')}\` goes on from here, and \`retry\` starts again.`;
  return { ...outcome, summary: `${outcome.summary}\nThe work so far is saved: ${next}` };
}

/** Saves the patch, judges it against the plan, and ends the claim with a result or an amendment. */
export async function conclude(session: Session, admitted: ApprovedPlan, aftermath: Aftermath): Promise<Outcome> {
  const { folder, trees, redactor } = session;
  const { ending, spent, note } = aftermath;
  let { span } = aftermath;
  let work = await workOf(session, span, note);
  let outcome: Outcome | undefined;

  const leaking = await leaks(session, aftermath.situation, span, work);
  if (leaking.length > 0) {
    const clean = await trees.revert(span.tree, leaking);
    await trees.move(span.tree, clean);
    span = { ...span, tree: clean };
    work = await workOf(session, span, note);
    const files = someOf(leaking.map((change) => change.path));
    outcome = failed(
      'out_of_scope',
      `The patch was refused because it held a secret. The changes to ${files} were undone.`,
    );
  }

  try {
    writeAtomic(folder.patch, patchOf(work));
    session.emit({ type: 'patch', digest: work.digest, files: work.files });
    await warnOfIgnored(session, work);
    const request =
      outcome || ending.kind === 'stopped' ? outcome : await requestOf(session, admitted, aftermath, work);
    if (request && !isOutcome(request)) return await amend(session, admitted, request, aftermath);
    outcome = request ?? outcomeFor(session, ending, work);
  } catch (error) {
    outcome = outcomeOf(error);
  }

  const result = resultOf(session, admitted.plan.task, redactor.value(outcome));
  const { status, reason, summary, checks, denied, sandbox, model } = result;
  const acted = { status, reason, summary, checks, denied, sandbox, model, report: await reportOf(session, result) };
  await advance(session, {
    type: 'end',
    acted,
    spent,
    work,
    base: baseOf(session, { commit: span.head ?? span.baseline.commit }),
  });
  remove(folder.attempt);
  return outcome;
}
