import type { ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { McpServer } from '../config/task.ts';
import { fnmatch } from '../core/fnmatch.ts';
import { clip, count } from '../core/wording.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import type { McpConnection, McpToolResult } from './connect.ts';
import { toObjectSchema } from './input-schema.ts';
import { toolId } from './names.ts';

const MAX_RESULT_CHARS = 30_000;
const MAX_DESCRIPTION_CHARS = 2000;

/** Only what the runner uses of a tool, so that a fault elsewhere in it, such as in `outputSchema`, does no harm. */
const listedTool = z.object({
  name: z.string().min(1),
  title: z.string().catch(''),
  description: z.string().catch(''),
  inputSchema: z.unknown().optional(),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
  execution: z.object({ taskSupport: z.string() }).catch({ taskSupport: 'forbidden' }),
});

/** A server's tools as ours. Those that can run only as MCP tasks are left out, and with a warning those that are malformed. */
export function remoteTools(
  name: string,
  server: McpServer,
  connection: McpConnection,
  { redact, warn }: { redact(text: string): string; warn(message: string): void },
): Tool[] {
  const named = connection.tools.flatMap((tool) => listedTool.safeParse(tool).data ?? []);
  if (named.length < connection.tools.length)
    warn(`The MCP server "${name}" lists a tool with no name, which is left out.`);
  const listed = new Map(named.map((tool) => [tool.name, tool]));
  const callable = [...listed.values()].filter(({ execution }) => execution.taskSupport !== 'required');
  return callable.flatMap((tool) => {
    const id = toolId(name, tool.name, [...listed.keys()]);
    const parameters = toObjectSchema(tool.inputSchema);
    if (!parameters) {
      warn(`${id} is left out, because its input schema does not describe an object.`);
      return [];
    }
    const readOnly =
      server.read_only.some((pattern) => fnmatch(pattern, tool.name)) ||
      (server.trust_annotations && tool.annotations.readOnlyHint);
    return defineTool({
      name: id,
      description: clip(redact(tool.description || tool.title || tool.name), MAX_DESCRIPTION_CHARS),
      // The server checks the input against its own schema.
      input: z.record(z.string(), z.unknown()),
      parameters,
      modes: ['plan', 'act'],
      subject: (input) => JSON.stringify(input),
      effects: () => [{ kind: 'mcp', readOnly }],
      async run(input, { signal }) {
        const result = await connection.call(tool.name, input, signal);
        const text = redact(textOf(result));
        return {
          text: clip(text, MAX_RESULT_CHARS),
          outcome: count(text.length, 'character'),
          error: result.isError === true,
        };
      },
    });
  });
}

const textOf = ({ content, structuredContent }: McpToolResult): string =>
  content.map(blockText).join('\n') || (JSON.stringify(structuredContent) ?? '[No content.]');

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`;
  if (block.type !== 'resource') return `[Content of type ${block.mimeType}, which cannot be shown as text.]`;
  return 'text' in block.resource ? block.resource.text : `[A binary resource: ${block.resource.uri}]`;
}
