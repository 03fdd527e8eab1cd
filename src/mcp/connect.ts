import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { expandEnv } from '../config/env.ts';
import type { McpServer } from '../config/task.ts';
import { messageOf } from '../core/result.ts';
import { createFetch } from '../net/fetch.ts';
import type { Env } from '../os/env.ts';
import { atMost } from '../os/process.ts';
import { IMPLEMENTATION } from './implementation.ts';
import { stdioTransport } from './stdio.ts';

const MAX_PAGES = 100;
const TERMINATE_MS = 300;

export interface McpContext {
  env: Env;
  cwd: string;
  signal?: AbortSignal | undefined;
}

export interface McpConnection {
  tools: Tool[];
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

type McpTransport = ReturnType<typeof stdioTransport> | StreamableHTTPClientTransport;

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
  async function list(): Promise<Tool[]> {
    const tools: Tool[] = [];
    for (let page = 0, cursor: string | undefined; page < MAX_PAGES; page++) {
      const params = cursor ? { cursor } : {};
      const result = await client.request(
        { method: 'tools/list', params },
        ListToolsResultSchema,
        requestOptions(context.signal),
      );
      tools.push(...result.tools);
      cursor = result.nextCursor;
      if (!cursor) return tools;
    }
    throw new Error(`Its list of tools has over ${MAX_PAGES} pages.`);
  }

  const call: McpConnection['call'] = async (name, input, signal) => {
    const request = () =>
      client.request(
        { method: 'tools/call', params: { name, arguments: input } },
        CallToolResultSchema,
        requestOptions(signal),
      );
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
    await client.connect(transport, requestOptions(context.signal));
    return { tools: client.getServerCapabilities()?.tools ? await list() : [], call, close };
  } catch (error) {
    await close();
    throw withDetails(error);
  }
}

function transportFor(server: McpServer, { env, cwd }: McpContext): McpTransport {
  const expand = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expandEnv(value, env)]));
  if ('command' in server) {
    return stdioTransport({ ...server, cwd, env: { PATH: env.PATH, HOME: env.HOME, ...expand(server.env) } });
  }
  return new StreamableHTTPClientTransport(new URL(expandEnv(server.url, env)), {
    fetch: createFetch(env),
    requestInit: { headers: expand(server.headers) },
  });
}
