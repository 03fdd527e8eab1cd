import type { Outcome } from '../core/result.ts';
import type { Draft, Scope } from '../plan/plan.ts';
import type { Tool, ToolResult } from '../tools/tool.ts';

/** What a person must decide before act can go on. */
export interface ApprovalRequest extends Scope {
  reason: string;
  budget: boolean;
}

/** Why the agent chose to stop. When it could not go on, there is an `Outcome` instead. */
export type StopReason =
  /** `output` fits the task's schema, and is absent if the task has none. */
  | { kind: 'finished'; summary: string; output?: unknown }
  | { kind: 'submitted'; draft: Draft }
  | { kind: 'paused'; request: ApprovalRequest }
  | { kind: 'asked'; question: string };

export interface AgentResult extends ToolResult {
  stop?: StopReason | Outcome;
}

/** A tool that can steer the loop. Any ordinary tool is one. */
export interface AgentTool<Input = unknown> extends Tool<Input> {
  run(...args: Parameters<Tool<Input>['run']>): Promise<AgentResult>;
  /** Whether the call must run by itself, though it declares no write. */
  alone?(input: Input): boolean;
}
