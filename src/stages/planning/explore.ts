import fs from 'node:fs';
import type { BudgetTracker } from '../../agent/budget.ts';
import { submitPlan } from '../../agent/control.ts';
import { type PromptContext, planBrief, SAY } from '../../agent/prompts.ts';
import type { StopReason } from '../../agent/stop-reason.ts';
import type { State } from '../../approval/state.ts';
import type { Outcome } from '../../core/result.ts';
import { clip } from '../../core/wording.ts';
import { matchesTool } from '../../gate/aliases.ts';
import { decide } from '../../gate/decide.ts';
import { checkScope } from '../../gate/scope.ts';
import { inside } from '../../os/files.ts';
import { limitsFor } from '../../plan/budget.ts';
import { draftOf, NO_SCOPE, without } from '../../plan/draft.ts';
import type { Draft, PlanRequest } from '../../plan/plan.ts';
import { verify } from '../session/checks.ts';
import { converse, deadlineOf, modelFor, openAgent } from '../session/conversation.ts';
import { renewing } from '../session/lease.ts';
import type { Session } from '../session/session.ts';
import { acting, type WorkspaceRules } from '../session/situation.ts';
import { advance } from '../session/state.ts';
import { openDesk, type Workbench } from '../session/workbench.ts';
import { gatherEvidence } from './evidence.ts';
import type { CarryOver } from './inheritance.ts';
import { propose } from './propose.ts';

const MAX_LISTED = 40;

export interface Exploration extends CarryOver {
  state: State;
  asked: PlanRequest;
  meter: BudgetTracker;
  /** A transcript to go on from. */
  resume?: string;
}

function listingOf(place: WorkspaceRules): string {
  const isReadable = (path: string): boolean =>
    decide({ tool_id: 'list_directory', effects: [{ kind: 'read', path }] }, acting(place)).decision === 'allow';
  const entries = fs.readdirSync(place.workspace, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  const names = entries.slice(0, MAX_LISTED).map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
  return clip([...names.filter(isReadable), ...(entries.length > MAX_LISTED ? ['…'] : [])].join(' '), 500);
}

/** The model's part of the next revision, if the conversation calls for one. */
function draftFrom(ending: StopReason, { previous, work }: CarryOver): Draft | undefined {
  if (ending.kind === 'submitted') return draftOf(ending.draft);
  const holding = work && previous;
  if (ending.kind === 'asked') {
    return {
      summary: 'The model needs an answer before it can plan.',
      findings: '',
      steps: [],
      ...NO_SCOPE,
      paths: holding?.paths ?? [],
    };
  }
  // "Nothing to do" may only mean that the saved work has done it, and that work must still be approved and checked.
  return holding && { ...draftOf(holding), ...without(holding, holding.amendment ?? NO_SCOPE) };
}

/** The planning conversation, and the revision that comes of it. */
export async function explore(session: Session, bench: Workbench, exploration: Exploration): Promise<Outcome> {
  const { state, asked, meter, resume, previous, feedback, span, work } = exploration;
  const { config, thread, workspace } = session;
  const { task, policy } = config;
  const budget = limitsFor('act', task.limits, policy);
  const { signal, stop } = deadlineOf(session, meter);
  const model = await modelFor(session, 'plan', budget);
  const evidence = gatherEvidence(session, bench, signal);
  const desk = await openDesk(session, bench, { signal });
  desk.context.probe = evidence.probe;

  const planning = {
    listing: listingOf(bench.place),
    checks: task.verify,
    probes: task.probes,
    thread: await thread?.context(),
    previous,
    feedback,
    work: work?.patch,
  };
  const brief = (about: PromptContext): string => planBrief(about, planning);
  const tool = submitPlan((draft) => [
    ...checkScope(draft, { ...acting(bench.place), sandboxed: bench.level !== 'none' }),
    ...draft.tools.filter((entry) => !desk.tools.some(({ name }) => matchesTool(entry, name))).map(SAY.noSuchTool),
  ]);
  const agent = openAgent(session, { model, meter, desk, tool, asked, resume, brief });

  return renewing(session, { lose: stop }, async () => {
    const ending = await converse(agent, async () => (work ? [] : verify(session, bench, signal)));
    if (ending.kind === 'stopped') return ending.outcome;
    const draft = draftFrom(ending, exploration);
    if (!draft) {
      await advance(session, { type: 'find_nothing' });
      return { status: 'no_changes', summary: ending.kind === 'finished' ? ending.summary : '' };
    }
    const question = ending.kind === 'asked' ? ending.question : undefined;
    const read = [...(previous?.basis.read ?? []), ...[...desk.read].flatMap((file) => inside(workspace, file) ?? [])];
    const found = { evidence: question ? [] : await evidence.complete(), sandbox: bench.level, read };
    return propose(session, state, {
      ...draft,
      ...asked,
      ...found,
      question,
      budget,
      span,
      note: work?.note,
    });
  });
}
