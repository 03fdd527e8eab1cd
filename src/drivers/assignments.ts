import fs from 'node:fs';
import type { ToolRuntime } from '../agent/call.ts';
import { requestApproval, submitDiff, submitPlan } from '../agent/control.ts';
import { actBrief, planBrief, questionBrief, rehearsalBrief, SAY } from '../agent/prompts.ts';
import { clip } from '../core/wording.ts';
import { matchesTool } from '../gate/aliases.ts';
import type { GateContext } from '../gate/call.ts';
import { decide } from '../gate/decide.ts';
import { checkScope } from '../gate/scope.ts';
import { isEmpty, without } from '../plan/draft.ts';
import { createFeasibilityCheck } from '../plan/feasibility.ts';
import type { Draft, Plan } from '../plan/plan.ts';
import type { ApprovedPlan } from '../revisions/admit.ts';
import type { CarryOver } from '../revisions/carry-over.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext } from '../runtime/gate-context.ts';
import { unpatchablePaths } from '../tools/git/unpatchable.ts';
import type { Assignment } from './driver.ts';

const MAX_LISTED = 40;
const MAX_DIFF = 20_000;

/** The part of an assignment that says what to do. */
type Briefing = Pick<Assignment, 'mode' | 'brief' | 'stageTool'>;

const mayRead =
  (gate: GateContext, tool_id: string) =>
  (path: string): boolean =>
    decide({ tool_id, effects: [{ kind: 'read', path }] }, actContext(gate)).decision === 'allow';

function topOfRepository(gate: GateContext): string {
  const isReadable = mayRead(gate, 'list_directory');
  const entries = fs.readdirSync(gate.workspace, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  const names = entries.slice(0, MAX_LISTED).map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
  return clip([...names.filter(isReadable), ...(entries.length > MAX_LISTED ? ['…'] : [])].join(' '), 500);
}

export async function planBriefing(
  context: RunContext,
  runtime: ToolRuntime,
  { previous, feedback, work, outdated }: CarryOver,
): Promise<Briefing> {
  const { config, thread } = context;
  const { gate, tools } = runtime;
  const { verify: checks, probes, hosts, setup = [], output } = config.task;
  const earlier = { previous, feedback, work: work?.patch, outdated };
  const known = {
    listing: topOfRepository(gate),
    thread: await thread?.context(mayRead(gate, 'read_file')),
    hint: thread?.hint,
    checks,
    probes,
    hosts,
    setup,
    ...earlier,
  };
  const unworkable = createFeasibilityCheck(config.task);
  const problems = async (draft: Draft): Promise<string[]> => [
    ...checkScope(draft, { ...actContext(gate), rehearsal: undefined, sandboxed: gate.sandboxed }),
    ...(await unpatchablePaths(draft.paths, context, runtime.context)),
    ...(gate.sandboxed ? unworkable(draft) : []),
    ...draft.tools.filter((entry) => !tools.some(({ name }) => matchesTool(entry, name))).map(SAY.noSuchTool),
  ];
  if (!gate.rehearsal)
    return { mode: 'plan', brief: (about) => planBrief(about, known), stageTool: submitPlan(problems) };
  return {
    mode: 'plan',
    brief: (about) => rehearsalBrief(about, known),
    // With nothing left for act's model to do, only this conversation can give the answer.
    stageTool: submitDiff((draft) => (output && isEmpty(draft) ? [SAY.needsOutput] : problems(draft))),
  };
}

export async function questionBriefing(
  { thread }: RunContext,
  { gate }: ToolRuntime,
  previous?: Plan,
): Promise<Briefing> {
  const known = {
    listing: topOfRepository(gate),
    thread: await thread?.context(mayRead(gate, 'read_file')),
    previous,
    work: clip(Buffer.from(previous?.work?.patch ?? '', 'base64').toString(), MAX_DIFF),
  };
  return { mode: 'plan', brief: (about) => questionBrief(about, known) };
}

/** `progress` says what an earlier act has done. */
export const actBriefing = (
  context: RunContext,
  runtime: ToolRuntime,
  { plan, grant }: ApprovedPlan,
  progress?: string,
): Briefing => ({
  mode: 'act',
  brief: (about) =>
    actBrief(about, plan, {
      notes: grant.notes,
      progress,
      hint: context.thread?.hint,
      hosts: context.config.task.hosts,
    }),
  stageTool: requestApproval(async (request) =>
    isEmpty(without(request, plan)) && !request.budget
      ? [SAY.askForSomething]
      : [...checkScope(request, runtime.gate), ...(await unpatchablePaths(request.paths, context, runtime.context))],
  ),
});
