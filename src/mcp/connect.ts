import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema, PaginatedResultSchema } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { McpServer } from '../config/task.ts';
import { messageOf } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { atMost } from '../os/process.ts';
import { IMPLEMENTATION } from './implementation.ts';
import { transportFor } from './transport.ts';

const MAX_PAGES = 100;
const TERMINATE_MS = 300;

// The SDK's own schemas would fail the whole list for one odd tool, and a result for being a list.
const toolPage = PaginatedResultSchema.extend({ tools: z.array(z.unknown()) });
const toolResult = CallToolResultSchema.extend({ structuredContent: z.unknown().optional() });

export type McpToolResult = z.infer<typeof toolResult>;

export interface McpContext {
  env: Env;
  cwd: string;
  signal?: AbortSignal | undefined;
}

export interface McpConnection {
  /** As the server listed them. */
  tools: unknown[];
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<McpToolResult>;
  close(): Promise<void>;
}

/** Starts or reaches a server and lists its tools. Its errors hold the end of the server's stderr. */
export async function connect(server: McpServer, context: McpContext): Promise<McpConnection> {
  let transport = transportFor(server, context);
  let client = new Client(IMPLEMENTATION);
  // The SDK never removes its abort listener, so each request gets a signal of its own.
  const requestOptions = (signal?: AbortSignal) => ({
    timeout: server.timeout * 1000,
    signal: AbortSignal.any(signal ? [signal] : []),
  });

  async function close(): Promise<void> {
    if ('terminateSession' in transport)
      await atMost(
        TERMINATE_MS,
        transport.terminateSession().catch(() => {}),
      );
    await transport.close();
  }

  function withDetails(error: unknown): Error {
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
    const stderr = 'stderr' in transport && transport.stderr();
    return new Error(`${messageOf(error)}${cause}${stderr ? `\nIts stderr:\n${stderr}` : ''}`);
  }

  // `request` and not `listTools` or `callTool`, which would compile and enforce every output schema.
  async function list(): Promise<unknown[]> {
    const tools: unknown[] = [];
    for (let page = 0, cursor: string | undefined; page < MAX_PAGES; page++) {
      const params = cursor ? { cursor } : {};
      const result = await client.request({ method: 'tools/list', params }, toolPage, requestOptions(context.signal));
      tools.push(...result.tools);
      cursor = result.nextCursor;
      if (!cursor) return tools;
    }
    throw new Error(`Its list of tools has over ${MAX_PAGES} pages.`);
  }

  const call: McpConnection['call'] = async (name, input, signal) => {
    const request = () =>
      client.request({ method: 'tools/call', params: { name, arguments: input } }, toolResult, requestOptions(signal));
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof StreamableHTTPError && error.code === 404)) throw withDetails(error);
      // The server has forgotten the session, so the call did not run.
      await transport.close();
      [transport, client] = [transportFor(server, context), new Client(IMPLEMENTATION)];
      await client.connect(transport, requestOptions(signal));
      return request();
    }
  };

  try {
    // The SDK's timeout does not cover the opening of an `sse` stream.
    const opening = client.connect(transport, requestOptions(context.signal));
    const { timeout, signal } = requestOptions(context.signal);
    const late = sleep(timeout, undefined, { signal, ref: false }).then(() =>
      Promise.reject(new Error('Request timed out')),
    );
    await Promise.race([opening, late]);
    return { tools: client.getServerCapabilities()?.tools ? await list() : [], call, close };
  } catch (error) {
    await close();
    throw withDetails(error);
  }
}
