import { addAbortListener } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { type CallResult, offered, prepareCall, type ToolRuntime } from '../agent/call.ts';
import { SAY } from '../agent/prompts.ts';
import { type StopReason, stopped } from '../agent/stop-reason.ts';
import { outcomeOf } from '../core/result.ts';
import { specOf } from '../tools/spec.ts';
import { IMPLEMENTATION } from './implementation.ts';

export interface Pipes {
  stdin: Readable;
  stdout: Writable;
}

export interface Service {
  desk: ToolRuntime;
  /** For the client's model. */
  instructions: string;
  /** Has the last word on a call that would end the session. */
  review?(answered: CallResult): Promise<CallResult>;
}

/**
 * Answers a client's calls, one at a time, on the path that a model's calls take. Gives the ending that a call or
 * a failure brought, or nothing if the client left.
 */
export async function serve({ desk, instructions, review }: Service, pipes: Pipes): Promise<StopReason | undefined> {
  const { redactor, context } = desk;
  const server = new Server(IMPLEMENTATION, { capabilities: { tools: {} }, instructions: redactor.text(instructions) });
  let ending: StopReason | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => (leave = resolve));

  function end(how: StopReason): void {
    ending ??= how;
    leave();
  }

  async function answer(id: string, name: string, input: unknown, cancelled: AbortSignal): Promise<CallResult> {
    if (ending || cancelled.aborted) return { text: SAY.ended, error: true };
    const signal = AbortSignal.any([context.signal, cancelled]);
    try {
      const call = { id, name, arguments: JSON.stringify(input) };
      const answered = await prepareCall({ ...desk, context: { ...context, signal } }, call).run();
      const reviewed = answered.ending && review ? await review(answered) : answered;
      if (reviewed.ending) end(reviewed.ending);
      return reviewed;
    } catch (error) {
      const outcome = outcomeOf(error);
      if (!cancelled.aborted || error !== cancelled.reason) end(stopped(outcome));
      return { text: outcome.summary, error: true };
    }
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offered(desk)
      .map(specOf)
      .map(({ parameters, ...tool }) => ({ ...tool, inputSchema: { ...parameters, type: 'object' } })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId, signal }) => {
    const turn = queue.then(() => answer(String(requestId), params.name, params.arguments ?? {}, signal));
    queue = turn;
    const { text, error } = await turn;
    return { content: [{ type: 'text', text: redactor.text(text) }], isError: error };
  });

  server.onclose = leave;
  pipes.stdin.once('end', leave).once('close', leave);
  pipes.stdout.on('error', leave);
  addAbortListener(context.signal, () => end(stopped(outcomeOf(context.signal.reason))));
  await server.connect(new StdioServerTransport(pipes.stdin, pipes.stdout));
  await left;

  // Requests that came with the end of the input are still answered.
  await nextTurn();
  await queue;
  await nextTurn();
  await server.close();
  return ending;
}
