import { offered, recallReads } from '../agent/call.ts';
import { askQuestion, finish } from '../agent/control.ts';
import { createHistory } from '../agent/history.ts';
import { type Agent, runLoop } from '../agent/loop.ts';
import { finishWith } from '../agent/output.ts';
import { SYSTEM } from '../agent/prompts.ts';
import { spawnAgent } from '../agent/spawn.ts';
import { renderPrompt } from '../config/prompt.ts';
import { describeAllowed } from '../gate/describe.ts';
import type { Model } from '../model/model.ts';
import { openTranscript, readConversation } from '../model/transcript.ts';
import type { RunContext } from '../runtime/context.ts';
import { instructionsOf } from '../runtime/instructions.ts';
import { nextTranscript } from '../runtime/run-folder.ts';
import type { Assignment, OpenDriver } from './driver.ts';
import { modelFor } from './model.ts';

/** By then the first request is on its way, and the model's thinking time is free. */
const WARM_AFTER_MS = 200;

function firstMessage(context: RunContext, { runtime, request, brief }: Assignment): string {
  const { gate, tools, own } = runtime;
  const usable = offered(runtime);
  return brief({
    task: renderPrompt(context.config.task.prompt, request.inputs),
    request: request.request,
    instructions: instructionsOf(context, gate.workspace),
    allowed: describeAllowed(gate),
    memory: own.context,
    // The planner must know these by name, to list them in the plan.
    later: gate.approved ? [] : tools.filter((tool) => tool.name.startsWith('mcp__') && !usable.includes(tool)),
  });
}

function startAgent(context: RunContext, assignment: Assignment, model: Model): Agent {
  const { mode, runtime, budget, stageTool, resume, checkpoint } = assignment;
  const earlier = resume ? readConversation(resume) : [];
  for (const message of earlier) if (message.role === 'assistant') recallReads(runtime, message.calls);
  const transcript = openTranscript(nextTranscript(context.folder, stageTool ? mode : 'ask'), {
    mode,
    model: model.name,
  });
  const spawn = context.config.task.tools.includes('agents')
    ? [spawnAgent(runtime, { model, budget }, transcript)]
    : [];
  const endings = stageTool ? [stageTool, askQuestion(), finishWith(context.config.task.output)] : [finish()];
  setTimeout(runtime.context.shell.warm, WARM_AFTER_MS).unref();
  return {
    model,
    budget,
    checkpoint,
    system: stageTool ? SYSTEM[runtime.gate.rehearsal ? 'rehearse' : mode] : SYSTEM.ask,
    answersInText: !stageTool,
    runtime: { ...runtime, tools: [...runtime.tools, ...spawn, ...endings] },
    history: createHistory(context.redactor.text(firstMessage(context, assignment)), transcript, undefined, earlier),
  };
}

/** The task's model, in our own loop. */
export const loopDriver: OpenDriver = async (context, assignment) => {
  const model = await modelFor(context, assignment.mode, assignment.budget.limits);
  let agent: Agent | undefined;
  return {
    run(feedback) {
      agent ??= startAgent(context, assignment, model);
      if (feedback) agent.history.add({ role: 'user', text: feedback });
      return runLoop(agent);
    },
  };
};
