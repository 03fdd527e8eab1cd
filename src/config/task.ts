import type { AGENT_PRESETS, CommandLimits } from '../gate/policy.ts';
import type { Limits } from '../plan/plan.ts';

export const PROVIDERS = [
  'anthropic',
  'openai',
  'gemini',
  'groq',
  'openrouter',
  'xai',
  'ollama',
  'azure',
  'bedrock',
  'vertex',
  'foundry',
  'openai-compatible',
  'replay',
] as const;

export interface ModelSpec {
  provider: (typeof PROVIDERS)[number];
  /** For `replay`, the absolute path of a script, a transcript or a folder of transcripts. */
  name: string;
  base_url?: string;
  api_key_env?: string;
  /** Values may hold `${NAME}`. */
  headers?: Record<string, string>;
  effort?: string;
  context_window?: number;
  max_output_tokens?: number;
  /** US dollars for a million tokens. */
  price?: { input: number; output: number; cache_read?: number; cache_write?: number };
}

export interface Models {
  plan: ModelSpec;
  act: ModelSpec;
}

export const TOOL_GROUPS = ['git', 'web', 'memory', 'background', 'agents'] as const;
export type ToolGroup = (typeof TOOL_GROUPS)[number];

export const HOOK_POINTS = ['on_session_start', 'on_session_end', 'pre_tool_use', 'post_tool_use', 'on_event'] as const;
export type HookPoint = (typeof HOOK_POINTS)[number];

/** `url` and `headers` may hold `${NAME}`, which is expanded when they are used. Timeouts are in seconds. */
export type Hook = { matcher?: string; timeout: number; blocking: boolean } & (
  | { type: 'command'; command: string; env: string[] }
  | { type: 'http'; url: string; headers: Record<string, string>; secret_env?: string; format: 'json' | 'slack' }
);

export type Hooks = Record<HookPoint, Hook[]>;

/** `command`, `args`, `env`, `url` and `headers` may hold `${NAME}`. */
export type McpServer = { read_only: string[]; trust_annotations: boolean; optional: boolean; timeout: number } & (
  | { type?: 'stdio'; command: string; args: string[]; env: Record<string, string> }
  | { type?: 'http' | 'streamable-http' | 'sse'; url: string; headers: Record<string, string> }
);

export interface WebSearch {
  provider: 'brave' | 'tavily' | 'searxng';
  base_url?: string;
  api_key_env?: string;
}

export interface Memory {
  /** Absolute. Without it, memory is kept in the run folder. */
  dir?: string;
  embeddings?: { base_url: string; name: string; api_key_env?: string };
}

/** A preset's name, or a program with its arguments. */
export type AgentSpec = (typeof AGENT_PRESETS)[number] | { command: string[] };

/** A JSON Schema. */
export type OutputSchema = Record<string, unknown>;

export interface Task {
  name: string;
  /** With its `{{ inputs.NAME }}` placeholders still in it. */
  prompt: string;
  /** The declared inputs and their defaults. */
  inputs: Record<string, string>;
  /** Absent only for a stage that calls no model, where the task leaves it to `--model`. */
  model?: Models;
  tools: ToolGroup[];
  edit_tool: 'search_replace' | 'patch';
  /** The planning model does the work on a throw-away tree, and the plan is its diff. */
  rehearse?: boolean;
  /** Rehearses with this program in place of our loop. */
  agent?: AgentSpec;
  setup?: string[];
  /** Variables that only `setup` gets. */
  setup_env?: string[];
  when?: string;
  probes: string[];
  verify: string[];
  hosts: string[];
  env: string[];
  /** Ports of the host's loopback. */
  services?: number[];
  /** In seconds. */
  every?: number;
  limits: Partial<Limits> & CommandLimits & { daily_cost_usd?: number };
  mcp_servers: Record<string, McpServer>;
  web_search?: WebSearch;
  memory: Memory;
  /** What the value that `finish` takes must fit. */
  output?: OutputSchema;
  publish: 'pull_request' | 'push' | 'none';
  /** `author` is `Name <address>`. */
  commit?: { author?: string; verified?: boolean };
  pull_request?: { draft?: boolean; labels?: string[]; reviewers?: string[] };
}

/** Whether the work is done before approval, so that the plan is its diff. */
export const rehearses = (task: Task): boolean => task.rehearse === true || task.agent !== undefined;

/** Whether the checks run on a new fork of the base, and not in the workspace. */
export const usesCleanTree = (task: Task): boolean => rehearses(task) || Boolean(task.setup?.length);
