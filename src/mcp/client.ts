import type { McpServer, Task } from '../config/task.ts';
import { failed, messageOf, outcomeOf, StageError } from '../core/result.ts';
import type { Emit } from '../events/event.ts';
import type { Redactor } from '../events/redact.ts';
import { joinToolsets } from '../tools/open.ts';
import type { Toolset } from '../tools/tool.ts';
import type { McpContext } from './connect.ts';

export interface McpOptions extends McpContext {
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
  const errors = attempts.flatMap((attempt) => (attempt.status === 'rejected' ? [attempt.reason] : []));
  if (errors.length === 0) return toolset;
  await toolset.close?.();
  options.signal?.throwIfAborted();
  throw new StageError({ ...outcomeOf(errors[0]), summary: errors.map(messageOf).join('\n') });
}

async function open(name: string, server: McpServer, options: McpOptions): Promise<Toolset> {
  const [{ connect }, { remoteTools }] = await Promise.all([import('./connect.ts'), import('./remote-tools.ts')]);
  const redact = options.redactor?.text ?? String;
  const warn = (message: string): void => options.emit({ type: 'warning', message });
  try {
    const connection = await connect(server, options);
    return { tools: remoteTools(name, server, connection, { redact, warn }), close: connection.close };
  } catch (error) {
    options.signal?.throwIfAborted();
    const cause = `The MCP server "${name}" did not start: ${redact(messageOf(error))}`;
    if (server.optional) {
      warn(`${cause}\nIt is optional, so the run goes on without it.`);
      return { tools: [] };
    }
    if (error instanceof StageError) throw error;
    const hint = 'command' in server && server.command.includes(' ') ? " A command's arguments go in `args`." : '';
    throw new StageError(failed('mcp', `${cause}\nCheck mcp_servers.${name}, or mark it optional.${hint}`));
  }
}
