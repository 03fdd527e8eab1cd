import * as z from 'zod';
import { isOutcome } from '../core/result.ts';
import type { GateContext } from '../gate/call.ts';
import { describeAllowed } from '../gate/describe.ts';
import type { Transcript } from '../model/transcript.ts';
import { text } from '../plan/draft.ts';
import { defineTool } from '../tools/tool.ts';
import type { ToolRuntime } from './call.ts';
import { finish } from './control.ts';
import { createHistory } from './history.ts';
import { type Agent, runLoop } from './loop.ts';
import { createLoopDetector } from './loop-detector.ts';
import { CONTROL_TOOLS, helperBrief, SYSTEM } from './prompts.ts';
import type { AgentTool } from './stop-reason.ts';

/**
 * `runtime` holds the ordinary tools only. A sub-agent adds just `finish` to them, so it cannot submit, amend, ask or
 * spawn, and whatever the plan does not cover is declined.
 */
export function spawnAgent(
  runtime: ToolRuntime,
  parent: Pick<Agent, 'model' | 'budget'>,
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
      const gate: GateContext = write
        ? runtime.gate
        : { ...runtime.gate, mode: 'plan', approved: undefined, granted: [] };
      const context = { ...runtime.context, mode: gate.mode, seen: new Map<string, string>() };
      const brief = runtime.redactor.text(helperBrief(describeAllowed(gate), prompt));
      const stop = await runLoop({
        ...parent,
        system: SYSTEM.helper,
        runtime: {
          ...runtime,
          agent,
          gate,
          context,
          tools: [...runtime.tools, finish()],
          detectLoop: createLoopDetector(),
        },
        history: createHistory(brief, transcript, agent),
      });
      if (!isOutcome(stop) && stop.kind === 'finished') return { text: stop.summary, outcome: `${agent} finished` };
      const why = isOutcome(stop) ? stop.summary : stop.kind;
      return { text: `The agent did not finish. ${why}`, outcome: `${agent} did not finish`, error: true };
    },
  };
  return defineTool(tool);
}
