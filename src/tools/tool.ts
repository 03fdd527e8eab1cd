import type * as z from 'zod';
import type { Task } from '../config/task.ts';
import type { Emit } from '../events/event.ts';
import type { Redactor } from '../events/redact.ts';
import type { Call, Decision, Effect, Mode } from '../gate/call.ts';
import type { Policy } from '../gate/policy.ts';
import type { Locate } from '../os/disk.ts';
import type { Env } from '../os/env.ts';
import type { Shell } from '../sandbox/shell.ts';
import { lenient } from './lenient.ts';

/** What a run's tools are made from. */
export interface ToolSetup {
  task: Pick<Task, 'tools' | 'edit_tool' | 'web_search' | 'memory'>;
  policy: Policy;
  env: Env;
  /** The run folder. */
  dir: string;
  emit: Emit;
  redactor: Redactor;
}

export interface ToolResult {
  /** What the model reads. */
  text: string;
  /** What the log records: a few words, such as "245 lines" or "exit 1". */
  outcome: string;
  /** A failure that the model can fix. */
  error?: boolean;
}

/** What one conversation's tools share. */
export interface ToolContext {
  mode: Mode;
  /** Real, absolute paths. */
  workspace: string;
  home: string;
  /** In a fork, ignored folders and package stores are not at the paths that commands and the model use. */
  locate?: Locate;
  shell: Shell;
  /** The hosts that the model's commands may reach. */
  hosts: string[];
  /** What one of the task's checks may reach besides. */
  checkHosts?: string[];
  /** Runs one of the task's probes on the throw-away copy. */
  probe: Shell['run'];
  /** The gate, for a tool that finds its paths or hosts as it goes: a search, a redirect. */
  decide(call: Call): Decision;
  /** A fingerprint of each file as the model last saw it, by real path, for read-before-write. */
  seen: Map<string, string>;
  redactor: Redactor;
  signal: AbortSignal;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The JSON Schema that the model is given, where it does not come from `input`. */
  parameters?: Record<string, unknown>;
  modes: readonly Mode[];
  /** The command, path or URL that the call is about. */
  subject(input: Input): string;
  effects(input: Input): Effect[];
  /** Called only once the gate has allowed the call. An error that it throws becomes a failed result. */
  run(input: Input, context: ToolContext, decision: Decision): Promise<ToolResult>;
}

/** Infers `Input` from the schema, then forgets it so that tools can share a list. */
export const defineTool = <Input>(tool: Tool<Input>): Tool => ({ ...tool, input: lenient(tool.input) }) as Tool;

/** Tools that hold something open, such as a server or a background task. */
export interface Toolset {
  tools: Tool[];
  /** Untrusted text for the model's first message, such as MEMORY.md. */
  context?: string;
  close?(): Promise<void>;
}

/** The hosts that a command may reach. */
export const hostsFor = ({ check }: Decision, { hosts, checkHosts = [] }: ToolContext): string[] =>
  check ? [...hosts, ...checkHosts] : hosts;
