import { type BudgetTracker, overLimit } from '../../agent/budget.ts';
import { offered, recallReads, type ToolRuntime } from '../../agent/call.ts';
import { askQuestion, finish } from '../../agent/control.ts';
import { createHistory } from '../../agent/history.ts';
import { type Agent, runLoop } from '../../agent/loop.ts';
import { type PromptContext, SAY, SYSTEM } from '../../agent/prompts.ts';
import { spawnAgent } from '../../agent/spawn.ts';
import { type AgentTool, type StopReason, stopped } from '../../agent/stop-reason.ts';
import { renderPrompt } from '../../config/prompt.ts';
import { type Check, endedBy, invalid, type Outcome, StageError } from '../../core/result.ts';
import { describeAllowed } from '../../gate/describe.ts';
import type { Model } from '../../model/model.ts';
import { openModel } from '../../model/open.ts';
import { openTranscript, readConversation } from '../../model/transcript.ts';
import { LONGEST_TIMER_MS } from '../../os/process.ts';
import type { Limits, Plan } from '../../plan/plan.ts';
import { instructionsOf } from '../planning/basis.ts';
import { unverified } from './checks.ts';
import { nextTranscript } from './run-folder.ts';
import type { Session } from './session.ts';

const HAND_BACKS = 2;
const WARM_AFTER_MS = 200;

export async function modelFor(
  session: Pick<Session, 'config' | 'options' | 'emit'>,
  mode: 'plan' | 'act',
  limits: Limits,
): Promise<Model> {
  const { config, options, emit } = session;
  const spec = config.task.model?.[mode];
  if (!spec)
    throw new StageError(invalid('There is no model. Add "model: provider/name" to the task, or pass --model.'));
  const model = await openModel(spec, { mode, env: options.env, emit });
  if (limits.cost_usd !== undefined && !(await model.priced())) {
    const next =
      "Set the model's `price` in the task (input and output, in USD for a million tokens), or remove the limit.";
    throw new StageError(
      invalid(`limits.cost_usd cannot be kept, because the price of ${model.name} is unknown. ${next}`),
    );
  }
  emit({ type: 'model_selected', model: model.name });
  return model;
}

/** Ends the work on cancellation, at the budget's deadline, or when `stop` is called. */
export function deadlineOf(
  session: Session,
  meter: BudgetTracker,
): { signal: AbortSignal; stop(reason: unknown): void } {
  const controller = new AbortController();
  const stop = (reason: unknown): void => controller.abort(reason);
  const wait = Math.min(Math.max(0, meter.deadline - Date.now()), LONGEST_TIMER_MS);
  setTimeout(() => stop(new StageError(overLimit('minutes', meter.limits))), wait).unref();
  return { signal: AbortSignal.any([session.signal, controller.signal]), stop };
}

export interface Opening {
  model: Model;
  meter: BudgetTracker;
  desk: ToolRuntime;
  /** The tool that is this mode's own. */
  tool: AgentTool;
  asked: Pick<Plan, 'inputs' | 'request'>;
  brief(setting: PromptContext): string;
  /** A transcript to go on from. */
  resume?: string;
}

export function openAgent(session: Session, { model, meter, desk, tool, asked, brief, resume }: Opening): Agent {
  const { mode } = desk.situation;
  const { task } = session.config;
  const earlier = resume ? readConversation(resume) : [];
  recallReads(
    desk,
    earlier.flatMap((message) => (message.role === 'assistant' ? message.calls : [])),
  );
  const transcript = openTranscript(nextTranscript(session.folder, mode), { mode, model: model.name });
  const usable = offered(desk);
  const text = brief({
    task: renderPrompt(task.prompt, asked.inputs),
    request: asked.request,
    instructions: instructionsOf(session),
    allowed: describeAllowed(desk.situation),
    memory: desk.own.context,
    // The planner must know these by name, to list them in the plan.
    later: mode === 'plan' ? desk.tools.filter((one) => one.name.startsWith('mcp__') && !usable.includes(one)) : [],
  });
  const helpers = task.tools.includes('agents') ? [spawnAgent(desk, { model, meter }, transcript)] : [];
  return {
    model,
    meter,
    system: SYSTEM[mode],
    desk: { ...desk, tools: [...desk.tools, ...helpers, tool, askQuestion(), finish()] },
    history: createHistory(session.redactor.text(text), transcript, undefined, earlier),
  };
}

/**
 * Runs the loop to its end, however that comes. When the model says that it has finished, `check` has the last word:
 * it gives the checks that fail, which go back to the model at most twice, or an outcome.
 */
export async function converse(agent: Agent, check: () => Promise<Check[] | Outcome>): Promise<StopReason> {
  const { context, situation } = agent.desk;
  let failures: Check[] = [];
  // By then the first request is on its way, and the model's thinking time is free.
  setTimeout(context.shell.warm, WARM_AFTER_MS).unref();
  try {
    for (let round = 0; ; round++) {
      const ending = await runLoop(agent);
      if (
        ending.kind === 'stopped' &&
        failures.length > 0 &&
        /^(incomplete|model)$/.test(ending.outcome.reason ?? '')
      ) {
        const { summary, ...rest } = unverified(failures);
        return stopped({ ...rest, summary: `${summary} ${ending.outcome.summary}` });
      }
      if (ending.kind !== 'finished') return ending;
      const checked = await check();
      if (!Array.isArray(checked)) return stopped(checked);
      if (checked.length === 0) return ending;
      failures = checked;
      if (round === HAND_BACKS) return stopped(unverified(failures));
      const next = situation.mode === 'act' ? SAY.fixChecks : SAY.planForChecks;
      agent.history.add({ role: 'user', text: agent.desk.redactor.text(SAY.checksFailed(failures, next)) });
    }
  } catch (error) {
    return stopped(endedBy(context.signal)(error));
  }
}
