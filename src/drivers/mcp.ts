import { addAbortListener } from 'node:events';
import { type BudgetTracker, overLimit } from '../agent/budget.ts';
import { type CallResult, offered, prepareCall, type ToolRuntime } from '../agent/call.ts';
import { SAY } from '../agent/prompts.ts';
import type { StopReason } from '../agent/stop-reason.ts';
import { withLoopCheck } from '../agent/turn.ts';
import { isOutcome, type Outcome, outcomeOf } from '../core/result.ts';
import { type Pipes, startServer, type ToolServer } from '../mcp/server.ts';
import type { ToolCall } from '../model/model.ts';
import { specOf } from '../tools/spec.ts';
import type { Driver } from './driver.ts';

export interface ClientSession {
  runtime: ToolRuntime;
  budget?: BudgetTracker;
  /** For the client's model. */
  instructions: string;
  /** What it means when the client disconnects. */
  onLeaving: Outcome;
}

/** An MCP client, whose calls take the path that a model's calls take. */
export function mcpDriver({ runtime, budget, instructions, onLeaving }: ClientSession, pipes: Pipes): Driver {
  const { redactor, context } = runtime;
  let server: ToolServer | undefined;
  let calls = 0;
  let ended = false;
  let endRun = (_stop: StopReason | Outcome): void => {};
  /** A call that stops the work is answered once the runner has reviewed it: with an objection, or as it is. */
  let answerLastCall = (_objection?: string): void => {};

  async function perform(call: ToolCall, cancelled: AbortSignal): Promise<CallResult> {
    // A client may make as many calls as the budget would let our own loop make.
    const limit = budget && calls++ % budget.limits.tool_calls_per_iteration === 0 && budget.take();
    if (limit) return { text: SAY.ended, error: true, stop: overLimit(limit, budget.limits) };
    const signal = AbortSignal.any([context.signal, cancelled]);
    try {
      return withLoopCheck(
        runtime,
        call,
        await prepareCall({ ...runtime, context: { ...context, signal } }, call).run(),
      );
    } catch (error) {
      const outcome = outcomeOf(error);
      return { text: outcome.summary, error: true, stop: error === cancelled.reason ? undefined : outcome };
    }
  }

  async function answer(call: ToolCall, cancelled: AbortSignal): Promise<CallResult> {
    if (ended || cancelled.aborted) return { text: SAY.ended, error: true };
    const { text, error, stop } = await perform(call, cancelled);
    if (!stop || ended) return { text: redactor.text(text), error };
    const objection = await new Promise<string | undefined>((resolve) => {
      answerLastCall = resolve;
      endRun(stop);
    });
    return { text: redactor.text(objection ?? text), error: error || objection !== undefined };
  }

  return {
    async run(feedback) {
      const stopped = new Promise<StopReason | Outcome>((resolve) => (endRun = resolve));
      addAbortListener(context.signal, () => endRun(outcomeOf(context.signal.reason)));
      answerLastCall(feedback);
      const tools = offered(runtime).map(specOf);
      server ??= await startServer({ instructions: redactor.text(instructions), tools, answer }, pipes);
      return Promise.race([stopped, server.disconnected.then(() => onLeaving)]);
    },
    async close(end) {
      ended = true;
      answerLastCall(isOutcome(end) ? end.summary : undefined);
      await server?.close();
    },
  };
}
