import type { ModelSpec } from '../../config/task.ts';
import type { LooseJson } from '../../model/gateway/apis.ts';

/** What an agent is started with. */
export interface AgentSettings {
  /** The gateway's origin, and its stand-in key. */
  url: string;
  key: string;
  model: ModelSpec;
}

export interface AgentLaunch {
  /** The prompt comes on stdin. */
  args: string[];
  env: Record<string, string>;
  /** By path from its HOME. */
  files?: Record<string, string>;
}

/** What an agent says of its own work. Its commands could write the same lines, so none of it is evidence. */
export type AgentReport =
  | { kind: 'call'; id: unknown; tool: unknown; subject: unknown }
  | { kind: 'result'; id: unknown; ok: boolean; output: unknown }
  /** The last one is its answer. A `partial` one adds to those before it, since the last call. */
  | { kind: 'message'; text: unknown; partial?: true }
  | { kind: 'failure'; text: unknown };

/** How to run one outside agent. */
export interface AgentPreset {
  /** For people. */
  title: string;
  program: string;
  /** A command that installs it. */
  install?: string;
  /** The providers whose API it speaks. Without the list, any. */
  providers?: ModelSpec['provider'][];
  /** The vendor's small models, which it uses for side jobs. */
  helpers?: { provider: ModelSpec['provider']; names: RegExp };
  /** Its own instructions files, which go into the prompt beside AGENTS.md. */
  instructions?: string[];
  launch(settings: AgentSettings): AgentLaunch;
  /** Reads one line of its stdout. Without this, stdout is its answer. */
  read?(event: LooseJson): AgentReport[];
}

export const notInstalled = ({ title, program, install }: AgentPreset): string =>
  install
    ? `The agent ${title} is not installed: ${program} is not on the PATH. Run \`${install}\` first.`
    : `The agent's program ${program} is missing or not executable. Put it on the PATH, or give its path from the repository's root.`;
