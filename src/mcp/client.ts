import type { McpServer, Task } from '../config/task.ts';
import type { Emit } from '../events/event.ts';
import type { Redactor } from '../events/redact.ts';
import { failed, messageOf, Stop } from '../events/result.ts';
import { joinToolsets } from '../tools/open.ts';
import type { Toolset } from '../tools/tool.ts';
import type { Surroundings } from './connect.ts';

export interface McpOptions extends Surroundings {
  emit: Emit;
  /** Applied before a long result is cut, since half of a secret is not recognised. */
  redactor?: Redactor;
}

/** Starts the task's servers side by side. With none, the SDK is never loaded. */
export async function openMcpServers(servers: Task['mcp_servers'], options: McpOptions): Promise<Toolset> {
  const attempts = await Promise.allSettled(
    Object.entries(servers).map(([name, server]) => open(name, server, options)),
  );
  const toolset = joinToolsets(attempts.flatMap((attempt) => (attempt.status === 'fulfilled' ? attempt.value : [])));
  const failure = attempts.find((attempt) => attempt.status === 'rejected');
  if (!failure) return toolset;
  await toolset.close?.();
  throw failure.reason;
}

async function open(name: string, server: McpServer, options: McpOptions): Promise<Toolset> {
  const [{ connect }, { remoteTools }] = await Promise.all([import('./connect.ts'), import('./remote-tools.ts')]);
  const redact = options.redactor?.text ?? String;
  try {
    const connection = await connect(server, options);
    return { tools: remoteTools(name, server, connection, redact), close: connection.close };
  } catch (error) {
    options.signal?.throwIfAborted();
    const cause = `The MCP server "${name}" did not start: ${redact(messageOf(error))}`;
    if (server.optional) {
      options.emit({ type: 'warning', message: `${cause}\nIt is optional, so the run goes on without it.` });
      return { tools: [] };
    }
    throw error instanceof Stop
      ? error
      : new Stop(failed('mcp', `${cause}\nCheck mcp_servers.${name}, or mark it optional.`));
  }
}
