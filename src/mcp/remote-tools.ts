import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { McpServer } from '../config/task.ts';
import { fnmatch } from '../core/fnmatch.ts';
import { clip, count } from '../core/wording.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import type { McpConnection } from './connect.ts';
import { toolId } from './names.ts';

const MAX_RESULT_CHARS = 30_000;
const MAX_DESCRIPTION_CHARS = 2000;

/** A server's tools as ours. Those that can run only as MCP tasks are left out. */
export function remoteTools(
  name: string,
  server: McpServer,
  connection: McpConnection,
  redact: (text: string) => string,
): Tool[] {
  const listed = new Map(connection.tools.map((tool) => [tool.name, tool]));
  const callable = [...listed.values()].filter(({ execution }) => execution?.taskSupport !== 'required');
  return callable.map((tool) => {
    const readOnly =
      server.read_only.some((pattern) => fnmatch(pattern, tool.name)) ||
      (server.trust_annotations && tool.annotations?.readOnlyHint === true);
    return defineTool({
      name: toolId(name, tool.name, [...listed.keys()]),
      description: clip(redact(tool.description || tool.title || tool.name), MAX_DESCRIPTION_CHARS),
      // The server checks the input against its own schema.
      input: z.record(z.string(), z.unknown()),
      parameters: tool.inputSchema,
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

const textOf = ({ content, structuredContent }: CallToolResult): string =>
  content.map(blockText).join('\n') || (structuredContent ? JSON.stringify(structuredContent) : '[No content.]');

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`;
  if (block.type !== 'resource') return `[Content of type ${block.mimeType}, which cannot be shown as text.]`;
  return 'text' in block.resource ? block.resource.text : `[A binary resource: ${block.resource.uri}]`;
}
