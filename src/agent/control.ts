import * as z from 'zod';
import { failed, type Outcome } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import { draftShape, entries, text } from '../plan/draft.ts';
import type { Draft } from '../plan/plan.ts';
import { defineTool } from '../tools/tool.ts';
import { CONTROL_TOOLS, SAY, SUBMIT_DIFF } from './prompts.ts';
import type { AgentTool, ApprovalRequest, StopReason } from './stop-reason.ts';

/** What the model must fix first. */
type ProblemsIn<Input> = (input: Input) => string[] | Promise<string[]>;

interface Control<Input> {
  name: keyof typeof CONTROL_TOOLS;
  modes: Mode[];
  input: z.ZodType<Input>;
  subject(input: Input): string;
  problems?: ProblemsIn<Input>;
  end(input: Input): StopReason | Outcome;
}

/** A tool whose one effect is to end the conversation. */
function control<Input>({ problems, end, ...tool }: Control<Input>): AgentTool {
  const defined: AgentTool<Input> = {
    ...tool,
    description: CONTROL_TOOLS[tool.name],
    effects: () => [],
    alone: () => true,
    async run(input) {
      const found = (await problems?.(input)) ?? [];
      if (found.length > 0) return { text: SAY.notAccepted(found), outcome: found.join(' '), error: true };
      return { text: tool.name === 'finish' ? SAY.finished : SAY.recorded, outcome: 'recorded', stop: end(input) };
    },
  };
  return defineTool(defined);
}

export const finishShape = () => ({ summary: text(20_000), gave_up: z.boolean().optional() });

export const finish = (): AgentTool =>
  control({
    name: 'finish',
    modes: ['plan', 'act'],
    input: z.object(finishShape()),
    subject: ({ summary }) => summary,
    end: ({ summary, gave_up }) =>
      gave_up ? failed('incomplete', `The model gave up: ${summary}`) : { kind: 'finished', summary },
  });

export const askQuestion = (): AgentTool =>
  control({
    name: 'ask_question',
    modes: ['plan', 'act'],
    input: z.object({ question: text(2000) }),
    subject: ({ question }) => question,
    end: ({ question }) => ({ kind: 'asked', question }),
  });

/** For a rehearsal, whose diff sets the paths. */
export function submitDiff(problems: ProblemsIn<Draft>): AgentTool {
  const { paths: _paths, findings, ...shape } = draftShape(true);
  const withNoPaths = (input: Omit<Draft, 'paths'>): Draft => ({ ...input, paths: [] });
  const tool = control({
    name: 'submit_plan',
    modes: ['act'],
    input: z.object({ ...shape, findings: findings.default('') }),
    subject: ({ summary }) => summary,
    problems: (input) => problems(withNoPaths(input)),
    end: (input) => ({ kind: 'submitted', draft: withNoPaths(input) }),
  });
  return { ...tool, description: SUBMIT_DIFF };
}

export const submitPlan = (problems: ProblemsIn<Draft>): AgentTool =>
  control<Draft>({
    name: 'submit_plan',
    modes: ['plan'],
    input: z.object(draftShape()),
    subject: ({ summary }) => summary,
    problems,
    end: (draft) => ({ kind: 'submitted', draft }),
  });

export const requestApproval = (problems: ProblemsIn<ApprovalRequest>): AgentTool =>
  control<ApprovalRequest>({
    name: 'request_approval',
    modes: ['act'],
    input: z.object({
      reason: text(2000),
      commands: entries(),
      paths: entries(),
      hosts: entries(),
      tools: entries(),
      budget: z.boolean().default(false),
    }),
    subject: ({ reason }) => reason,
    problems,
    end: (request) => ({ kind: 'paused', request }),
  });
