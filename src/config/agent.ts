import * as z from 'zod';
import { invalid, StageError } from '../core/result.ts';
import { AGENT_PRESETS, type AgentName, type Policy } from '../gate/policy.ts';
import { choice, scalar, toBoolean } from './fields.ts';
import { type Document, type Problem, valueAt } from './outline.ts';
import type { AgentSpec, Hooks, Task } from './task.ts';

const NOT_A_COMMAND = 'Expected the program and its arguments as a list, such as [my-agent, --yes].';

export const agentSchema = (): z.ZodType<AgentSpec> =>
  z.union([
    choice(AGENT_PRESETS),
    z.strictObject({
      command: z
        .array(scalar(), NOT_A_COMMAND)
        .refine(([program]) => program?.trim(), NOT_A_COMMAND)
        .describe('A program and its arguments. It gets the prompt on stdin.'),
    }),
  ]);

export const agentName = (agent: AgentSpec): AgentName => (typeof agent === 'string' ? agent : 'command');

export const agentWords = (agent: AgentSpec): string[] => (typeof agent === 'string' ? [agent] : agent.command);

export function agentProblems({ value }: Document): Problem[] {
  const contradicts = valueAt(value, ['agent']) !== undefined && toBoolean(valueAt(value, ['rehearse'])) === false;
  return contradicts ? [{ key: ['rehearse'], message: 'An agent always rehearses. Remove this, or "agent".' }] : [];
}

/** The gate cannot see an outside agent's calls, so each layer must accept that its rules do not hold them. */
export function checkAgent(agent: AgentSpec, policy: Policy): void {
  const name = agentName(agent);
  const layer = policy.find(({ agents }) => !agents?.includes(name));
  if (!layer) return;
  const cause = `The policy (${layer.source(['agents'])}) does not list ${name} in \`agents\`, and its rules cannot judge an outside agent's calls.`;
  const next = `To accept that, use a policy with "agents: [${[...(layer.agents ?? []), name].join(', ')}]". Or remove \`agent\` from the task.`;
  throw new StageError(invalid(`${cause} ${next}`));
}

export function ignoredWithAgent({ agent, tools, mcp_servers, hooks }: Task & { hooks: Hooks }): Problem[] {
  if (!agent) return [];
  const unused = Object.entries({ tools, mcp_servers }).filter(([, value]) => Object.keys(value).length > 0);
  return [
    ...unused.map(([key]) => ({ key: [key], message: 'An outside agent has its own tools, and does not get these.' })),
    ...hooks.pre_tool_use.flatMap(({ blocking }, index) =>
      blocking ? { key: ['hooks', 'pre_tool_use', index], message: "This cannot block an outside agent's calls." } : [],
    ),
  ];
}
