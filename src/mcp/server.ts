import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ToolCall, ToolSpec } from '../model/model.ts';
import { IMPLEMENTATION } from './implementation.ts';

export interface Pipes {
  stdin: Readable;
  stdout: Writable;
}

export interface ServedTools {
  instructions: string;
  tools: ToolSpec[];
  /** Called for one call at a time. It must not throw. */
  answer(call: ToolCall, cancelled: AbortSignal): Promise<{ text: string; error: boolean }>;
}

export interface ToolServer {
  /** The client has gone, and every call that it sent has been answered. */
  disconnected: Promise<unknown>;
  close(): Promise<void>;
}

export async function startServer({ instructions, tools, answer }: ServedTools, pipes: Pipes): Promise<ToolServer> {
  const server = new Server(IMPLEMENTATION, { capabilities: { tools: {} }, instructions });
  let queue: Promise<unknown> = Promise.resolve();

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: { ...parameters, type: 'object' } })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId, signal }) => {
    const call = { id: String(requestId), name: params.name, arguments: JSON.stringify(params.arguments ?? {}) };
    const turn = queue.then(() => answer(call, signal));
    queue = turn;
    const { text, error } = await turn;
    return { content: [{ type: 'text', text }], isError: error };
  });

  /** Requests that came with the end of the input are still answered. */
  async function drain(): Promise<void> {
    await nextTurn();
    await queue;
    await nextTurn();
  }
  const left = new Promise<void>((leave) => {
    server.onclose = leave;
    pipes.stdin.once('end', leave).once('close', leave);
    pipes.stdout.on('error', () => leave());
  });
  await server.connect(new StdioServerTransport(pipes.stdin, pipes.stdout));
  return { disconnected: left.then(drain), close: () => drain().then(() => server.close()) };
}
