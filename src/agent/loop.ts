import { setTimeout as sleep } from 'node:timers/promises';
import { failed, isOutcome, type Outcome } from '../core/result.ts';
import type { Model, ModelReply, ModelRequest } from '../model/model.ts';
import { specOf } from '../tools/spec.ts';
import { type BudgetTracker, overLimit } from './budget.ts';
import { offered, type ToolRuntime } from './call.ts';
import { logOf } from './compaction.ts';
import type { History } from './history.ts';
import { COMPACTION, SAY } from './prompts.ts';
import type { StopReason } from './stop-reason.ts';
import { answerCalls } from './turn.ts';

const COMPACT_AT = 0.8;

export interface Agent {
  model: Model;
  system: string;
  runtime: ToolRuntime;
  budget: BudgetTracker;
  history: History;
  /** A reply with no call is the answer, as if it had been given to `finish`. */
  answersInText?: boolean;
  checkpoint?(): Promise<void>;
}

type Question = Pick<ModelRequest, 'system' | 'tools' | 'messages' | 'purpose'>;

/** One model request, within the budget. */
async function ask(
  { model, runtime, budget }: Agent,
  question: Question,
): Promise<Exclude<ModelReply, { kind: 'failure' }> | Outcome> {
  const { agent, context } = runtime;
  context.signal.throwIfAborted();
  const limit = budget.take();
  if (limit) return overLimit(limit, budget.limits);
  const iteration = budget.spent().requests;
  const start = performance.now();
  const reply = await model.complete({ ...question, agent, signal: context.signal, deadline: budget.deadline });
  if (reply.kind === 'failure') return failed('model', reply.error);
  if (reply.kind === 'reply') {
    budget.add(reply.usage);
    const duration_ms = Math.round(performance.now() - start);
    runtime.emit({
      type: 'model_request',
      iteration,
      usage: reply.usage,
      duration_ms,
      text: reply.message.text,
      agent,
    });
  }
  return reply;
}

const tooLong = (error: string): Outcome =>
  failed(
    'model',
    `The conversation does not fit the model even when compacted: ${error} Set the model's context_window, or shorten the task.`,
  );

const onlyTalked = (text = ''): Outcome =>
  failed(
    'incomplete',
    `The model answered twice without calling a tool; if it always does, it may not support tools. It said: ${text.slice(0, 500) || '(nothing)'}`,
  );

async function compact(agent: Agent): Promise<Outcome | undefined> {
  const { history, runtime, model } = agent;
  const log = `${history.summary}\n${logOf(history.messages.slice(1), Math.min(model.window, history.tokens))}`;
  const messages = [{ role: 'user', text: COMPACTION.request(history.brief, log) } as const];
  const reply = await ask(agent, { system: COMPACTION.system, tools: [], messages, purpose: 'summary' });
  if (isOutcome(reply)) return reply;
  if (reply.kind === 'overflow') return tooLong(reply.error);
  runtime.emit({ type: 'context_compacted', tokens: Math.round(history.tokens) });
  history.restart(runtime.redactor.value(reply.message));
  return undefined;
}

/** The model's next reply, after compacting the history if it is nearly full, and once more if it overflows. */
async function nextReply(
  agent: Agent,
  tools: Question['tools'],
): Promise<Extract<ModelReply, { kind: 'reply' }> | Outcome> {
  const { history, model, system } = agent;
  for (let full = history.tokens >= model.window * COMPACT_AT; ; full = true) {
    const problem = full && history.messages.length > 1 ? await compact(agent) : undefined;
    const reply = problem ?? (await ask(agent, { system, tools, messages: history.messages, purpose: 'turn' }));
    if (isOutcome(reply) || reply.kind === 'reply') return reply;
    if (history.messages.length === 1) return tooLong(reply.error);
  }
}

/** Runs the conversation until a tool or a limit ends it. It can be run again after more has been said. */
export async function runLoop(agent: Agent): Promise<StopReason | Outcome> {
  const { runtime, budget, history } = agent;
  const tools = offered(runtime).map(specOf);
  const has = (name: string): boolean => tools.some((tool) => tool.name === name);
  const say = (text: string): void => history.add({ role: 'user', text });

  for (let reminded = false, throttled = false; ; ) {
    const reply = await nextReply(agent, tools);
    if (isOutcome(reply)) return reply;
    const { message, usage, cut } = reply;
    const recorded = runtime.redactor.value(message);
    history.add(recorded, usage.input_tokens + usage.output_tokens);

    if (message.calls.length === 0) {
      if (agent.answersInText && recorded.text.trim() && !cut) return { kind: 'finished', summary: recorded.text };
      if (reminded)
        return cut
          ? failed('incomplete', `The model's reply held no call, and ended early because ${cut}.`)
          : onlyTalked(recorded.text);
      say(SAY.reminder(has('submit_plan')));
      reminded = true;
      continue;
    }
    reminded = false;

    const answered = await answerCalls(runtime, message.calls, budget.limits.tool_calls_per_iteration, cut);
    history.add({ role: 'tool', answers: answered.map(({ call, text, error }) => ({ id: call.id, text, error })) });
    const stop = answered.find((one) => one.stop)?.stop;
    await agent.checkpoint?.();
    if (stop) return stop;

    const near = runtime.agent ? undefined : budget.warning();
    if (near) say(SAY.nearLimit(near, budget.limits, has('request_approval')));

    // The model cannot wait, so when it runs into a rate limit twice running, the loop waits for it.
    const wait = Math.max(0, ...answered.map((one) => one.wait_ms ?? 0));
    if (throttled && wait > 0) await sleep(wait, undefined, { signal: runtime.context.signal });
    throttled = wait > 0;
  }
}
