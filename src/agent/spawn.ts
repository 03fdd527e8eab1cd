import * as z from 'zod';
import type { GateContext } from '../gate/call.ts';
import { describeAllowed } from '../gate/describe.ts';
import type { Transcript } from '../model/transcript.ts';
import { text } from '../plan/draft.ts';
import { defineTool } from '../tools/tool.ts';
import type { ToolRuntime } from './call.ts';
import { finish } from './control.ts';
import { createHistory } from './history.ts';
import { type Agent, runLoop } from './loop.ts';
import { CONTROL_TOOLS, helperBrief, SYSTEM } from './prompts.ts';
import type { AgentTool } from './stop-reason.ts';

/**
 * `desk` holds the ordinary tools only. A sub-agent adds just `finish` to them, so it cannot submit, amend, ask or
 * spawn, and whatever the plan does not cover is declined.
 */
export function spawnAgent(
  desk: ToolRuntime,
  parent: Pick<Agent, 'model' | 'meter'>,
  transcript: Transcript,
): AgentTool {
  let spawned = 0;
  const tool: AgentTool<{ prompt: string; write?: boolean }> = {
    name: 'spawn_agent',
    description: CONTROL_TOOLS.spawn_agent,
    input: z.object({ prompt: text(20_000), write: z.boolean().optional() }),
    modes: ['plan', 'act'],
    subject: ({ prompt }) => prompt,
    effects: () => [],
    alone: ({ write }) => write === true,

    async run({ prompt, write }) {
      const agent = `agent-${++spawned}`;
      const situation: GateContext = write
        ? desk.situation
        : { ...desk.situation, mode: 'plan', approved: undefined, granted: [] };
      const context = { ...desk.context, mode: situation.mode, seen: new Map<string, string>() };
      const brief = desk.redactor.text(helperBrief(describeAllowed(situation), prompt));
      const ending = await runLoop({
        ...parent,
        system: SYSTEM.helper,
        desk: { ...desk, agent, situation, context, tools: [...desk.tools, finish()] },
        history: createHistory(brief, transcript, agent),
      });
      if (ending.kind === 'finished') return { text: ending.summary, outcome: `${agent} finished` };
      const why = ending.kind === 'stopped' ? ending.outcome.summary : ending.kind;
      return { text: `The agent did not finish. ${why}`, outcome: `${agent} did not finish`, error: true };
    },
  };
  return defineTool(tool);
}
