import fs from 'node:fs';
import type { ToolRuntime } from '../agent/call.ts';
import { requestApproval, submitPlan } from '../agent/control.ts';
import { actBrief, planBrief, SAY } from '../agent/prompts.ts';
import { clip } from '../core/wording.ts';
import { matchesTool } from '../gate/aliases.ts';
import type { GateContext } from '../gate/call.ts';
import { decide } from '../gate/decide.ts';
import { checkScope } from '../gate/scope.ts';
import { isEmpty, without } from '../plan/draft.ts';
import type { ApprovedPlan } from '../revisions/admit.ts';
import type { CarryOver } from '../revisions/carry-over.ts';
import type { RunContext } from '../runtime/context.ts';
import { actContext } from '../runtime/gate-context.ts';
import type { Assignment } from './driver.ts';

const MAX_LISTED = 40;

/** The part of an assignment that says what to do. */
type Briefing = Pick<Assignment, 'brief' | 'stageTool'>;

function topOfRepository(gate: GateContext): string {
  const isReadable = (path: string): boolean =>
    decide({ tool_id: 'list_directory', effects: [{ kind: 'read', path }] }, actContext(gate)).decision === 'allow';
  const entries = fs.readdirSync(gate.workspace, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  const names = entries.slice(0, MAX_LISTED).map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
  return clip([...names.filter(isReadable), ...(entries.length > MAX_LISTED ? ['…'] : [])].join(' '), 500);
}

export async function planBriefing(
  { config, thread }: RunContext,
  { gate, tools }: ToolRuntime,
  { previous, feedback, work }: CarryOver,
): Promise<Briefing> {
  const { verify: checks, probes } = config.task;
  const known = { listing: topOfRepository(gate), thread: await thread?.context(), work: work?.patch };
  return {
    brief: (about) => planBrief(about, { ...known, checks, probes, previous, feedback }),
    stageTool: submitPlan((draft) => [
      ...checkScope(draft, { ...actContext(gate), sandboxed: gate.sandboxed }),
      ...draft.tools.filter((entry) => !tools.some(({ name }) => matchesTool(entry, name))).map(SAY.noSuchTool),
    ]),
  };
}

/** `progress` says what an earlier act has done. */
export const actBriefing = ({ gate }: ToolRuntime, { plan, grant }: ApprovedPlan, progress?: string): Briefing => ({
  brief: (about) => actBrief(about, plan, grant.notes, progress),
  stageTool: requestApproval((request) =>
    isEmpty(without(request, plan)) && !request.budget ? [SAY.askForSomething] : checkScope(request, gate),
  ),
});
