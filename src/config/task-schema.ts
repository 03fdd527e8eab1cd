import * as z from 'zod';
import { agentSchema } from './agent.ts';
import {
  choice,
  duration,
  flag,
  headers,
  hosts,
  limits,
  list,
  numeric,
  once,
  scalar,
  seconds,
  text,
  texts,
  url,
  urlTemplate,
  variable,
} from './fields.ts';
import { hooks } from './hooks.ts';
import { models } from './model.ts';
import { TASK_NAME } from './name.ts';
import { commit, pullRequest } from './publishing.ts';
import { type McpServer, type Memory, type Task, TOOL_GROUPS, type WebSearch } from './task.ts';

function mcpServers(): z.ZodType<Task['mcp_servers']> {
  const shared = {
    read_only: texts().default([]).describe('fnmatch patterns for the tools that only read, which plan mode may call.'),
    trust_annotations: flag().default(false).describe('Believe the server when it marks a tool as read-only.'),
    optional: flag().default(false).describe('Go on without it if it does not start.'),
    timeout: seconds().default(60).describe('Seconds to wait for it to start, and for each call.'),
  };
  const server: z.ZodType<McpServer> = z.union([
    z.strictObject({
      command: text().describe('The program of a stdio server. It runs outside the sandbox, with no shell.'),
      args: list(scalar()).default([]).describe('Values may hold ${NAME}.'),
      type: choice(['stdio']).optional(),
      env: z.record(variable(), scalar()).default({}).describe('Its variables. Values may hold ${NAME}.'),
      ...shared,
    }),
    z.strictObject({
      url: urlTemplate().describe('The address of a Streamable HTTP server. May hold ${NAME}.'),
      headers: headers().default({}).describe('Values may hold ${NAME}.'),
      type: choice(['http', 'streamable-http', 'sse']).optional().describe('sse is the older HTTP transport.'),
      ...shared,
    }),
  ]);
  // Two underscores separate the server from the tool in `mcp__server__tool`.
  const error = "A server's name is letters and digits, joined by single hyphens or underscores.";
  return z.record(z.string().regex(/^[A-Za-z\d]+([_-][A-Za-z\d]+)*$/, error), server);
}

const webSearch = (): z.ZodType<WebSearch> =>
  z.strictObject({
    provider: choice(['brave', 'tavily', 'searxng']),
    base_url: url().optional().describe("The API's address. SearXNG needs it."),
    api_key_env: variable().optional().describe('The variable that holds the key.'),
  });

const memory = (): z.ZodType<Memory> =>
  z.strictObject({
    dir: text().optional().describe('A folder, from the task file. Without it, memory is kept in the run folder.'),
    embeddings: z
      .strictObject({ base_url: url(), name: text(), api_key_env: variable().optional() })
      .optional()
      .describe('An OpenAI-compatible embeddings API, for search by meaning.'),
  });

const NOT_A_PORT = 'Expected a port from 1024 to 65535. The sandbox cannot listen on a lower one.';
const port = (): z.ZodType<number> => numeric(z.int().min(1024, NOT_A_PORT).max(65_535, NOT_A_PORT));

const inputs = (): z.ZodType<Task['inputs']> =>
  z.record(
    z.string().regex(/^[A-Za-z][\w-]*$/, "An input's name is a letter, then letters, digits, - and _."),
    scalar(),
  );

/** A task file as it is written. Sections that few tasks have are built only when one does. */
export const taskSchema = once(() =>
  z.strictObject({
    $schema: z.string().optional().describe('For editors. The runner ignores it.'),
    name: z
      .string()
      .regex(
        TASK_NAME,
        'The name goes into a folder and a branch: use up to 64 of A-Z, a-z, 0-9, - and _, as in fix-tests.',
      )
      .optional()
      .describe("Names the run folder and the branch. Default: the file's name without its extension."),
    prompt: text().optional().describe('What to do. May hold {{ inputs.NAME }}.'),
    prompt_file: text().optional().describe('A file that holds the prompt, from the task file.'),
    inputs: z
      .lazy(inputs)
      .default({})
      .describe('Inputs and their defaults. They reach the prompt only, never a shell.'),
    model: models().optional().describe('provider/name, the same as keys with more settings, or { plan, act }.'),
    policy: texts()
      .default([])
      .describe('Policy files, or the built-in default, read-only, strict and trusted. All apply.'),
    tools: list(choice(TOOL_GROUPS)).default([]).describe('Optional groups of tools, off unless listed.'),
    edit_tool: choice(['search_replace', 'patch']).default('search_replace').describe('How the model edits files.'),
    rehearse: flag().optional().describe('Let the model do the work on a throw-away tree. The plan is then its diff.'),
    agent: z.lazy(agentSchema).optional().describe("Rehearse with this program, in place of the runner's own loop."),
    setup: texts().optional().describe('Commands that install dependencies: before the model, and on the clean tree.'),
    setup_env: list(variable()).optional().describe('Variables that only setup gets, and only on an unchanged tree.'),
    when: text()
      .optional()
      .describe('A command that says whether there is work: exit 0 if so, 1 if not. Any other code is a failure.'),
    every: duration()
      .optional()
      .describe('The least time between two plannings that `runner run` starts, such as 24h.'),
    probes: texts()
      .default([])
      .describe('Without rehearse: commands that run on a throw-away copy, as evidence for the plan.'),
    verify: texts()
      .default([])
      .describe('The checks: commands that the runner itself runs on the change. All must pass.'),
    hosts: hosts().default([]).describe('The network for setup, when, probes, verify and a rehearsal.'),
    env: list(variable()).default([]).describe('The only variables that commands get, beyond a harmless base.'),
    services: list(port()).optional().describe("Ports of the host's loopback that commands reach as localhost."),
    limits: z.lazy(limits).default({}).describe("The budget. A policy's limits are ceilings on it."),
    mcp_servers: z.lazy(mcpServers).default({}).describe('MCP servers, by name.'),
    web_search: z.lazy(webSearch).optional().describe('The search provider of the web tools.'),
    memory: z.lazy(memory).default({}).describe('Settings of the memory tools.'),
    output: text().optional().describe("A JSON Schema file, from the task file, that the model's answer must fit."),
    hooks: hooks(),
    publish: choice(['pull_request', 'push', 'none']).default('none').describe('What becomes of the patch.'),
    commit: z.lazy(commit).optional().describe('The commit that is published.'),
    pull_request: z.lazy(pullRequest).optional().describe('The pull request that is opened.'),
  }),
);
