import * as z from 'zod';
import { type Denial, messageOf, type Outcome, StageError, type TreeName } from '../core/result.ts';
import { clip } from '../core/wording.ts';
import type { Emit } from '../events/event.ts';
import type { Redactor } from '../events/redact.ts';
import type { Decision, GateContext } from '../gate/call.ts';
import { couldAllow, decide } from '../gate/decide.ts';
import { recordGuards } from '../gate/guards.ts';
import type { createRateLimiter } from '../gate/rate.ts';
import type { openHooks } from '../hooks/open.ts';
import type { ToolCall } from '../model/model.ts';
import type { ToolContext, Toolset } from '../tools/tool.ts';
import type { LoopDetector } from './loop-detector.ts';
import { SAY } from './prompts.ts';
import type { AgentResult, AgentTool, StopReason } from './stop-reason.ts';

const PREVIEW = 2000;

/** What one agent's calls go through. */
export interface ToolRuntime {
  tools: AgentTool[];
  /** The runner's own tools among them, as opposed to those of MCP servers. */
  own: Toolset;
  gate: GateContext;
  context: Omit<ToolContext, 'decide'>;
  /** Shared by every agent of a stage. */
  rates: ReturnType<typeof createRateLimiter>;
  /** The real paths of the files that any of them has read. */
  read: Set<string>;
  /** The same for the files that they have made with an edit tool. */
  created: Set<string>;
  tree?: TreeName;
  hooks: Pick<ReturnType<typeof openHooks>, 'beforeTool' | 'idle'>;
  emit: Emit;
  redactor: Redactor;
  /** Absent where no work is under way, as for an MCP client without a plan. */
  detectLoop?: LoopDetector;
  /** A sub-agent's name. */
  agent?: string;
}

export interface CallResult {
  text: string;
  error: boolean;
  /** The call ran, and may have changed something. */
  changed?: boolean;
  /** An edit that the gate allowed, and that could not be made. */
  failedEdit?: boolean;
  denial?: Denial;
  /** How long until a rate limit would admit it. */
  wait_ms?: number;
  stop?: StopReason | Outcome;
}

export interface PreparedCall {
  /** It only reads, so it may run beside other such calls. */
  parallel: boolean;
  run(): Promise<CallResult>;
}

type FinalDecision = Pick<Decision, 'decision' | 'rule' | 'reason' | 'source'> & { wait_ms?: number };

function parse(tool: AgentTool, json: string): { written: unknown; input: unknown } | { problem: string } {
  let written: unknown;
  try {
    written = JSON.parse(json.trim() || '{}');
  } catch (error) {
    return { problem: `the arguments are not valid JSON (${messageOf(error)}).` };
  }
  const parsed = tool.input.safeParse(written, { jitless: true });
  return parsed.success ? { written, input: parsed.data } : { problem: z.prettifyError(parsed.error) };
}

/** The steps after the gate, which can only refuse: blocking hooks, then rate limits. */
async function confirm(
  runtime: ToolRuntime,
  decision: Decision,
  call: Parameters<ToolRuntime['hooks']['beforeTool']>[0],
): Promise<FinalDecision> {
  if (decision.decision !== 'allow') return decision;
  const veto = await runtime.hooks.beforeTool(call);
  if (veto !== undefined) return { decision: 'deny', rule: 'hook', reason: veto };
  const limited = runtime.rates.admit(decision.rates);
  return limited ? { decision: 'deny', rule: 'rate_limit', ...limited } : decision;
}

async function perform(
  runtime: ToolRuntime,
  tool: AgentTool,
  input: unknown,
  decision: Decision,
): Promise<AgentResult> {
  try {
    return await tool.run(input, { ...runtime.context, decide: (call) => decide(call, runtime.gate) }, decision);
  } catch (error) {
    runtime.context.signal.throwIfAborted();
    if (error instanceof StageError) throw error;
    return { text: messageOf(error), outcome: messageOf(error), error: true };
  }
}

/** The one path of every call, built-in, MCP or from a sub-agent: look up, validate, gate, run, report. */
export function prepareCall(runtime: ToolRuntime, call: ToolCall): PreparedCall {
  const { emit, redactor, agent } = runtime;
  const malformed = (text: string): PreparedCall => ({
    parallel: true,
    async run() {
      emit({ type: 'warning', message: clip(redactor.text(`A call to ${call.name} did not run. ${text}`), 400) });
      return { text: redactor.text(text), error: true };
    },
  });

  const tool = runtime.tools.find(({ name }) => name === call.name);
  if (!tool)
    return malformed(
      SAY.unknownTool(
        call.name,
        offered(runtime).map(({ name }) => name),
      ),
    );
  const parsed = parse(tool, call.arguments);
  if ('problem' in parsed) return malformed(SAY.badArguments(parsed.problem));

  const { written, input } = parsed;
  const effects = tool.effects(input);
  const cwd = effects.find((effect) => effect.kind === 'run')?.cwd;
  const decision = decide({ tool_id: tool.name, effects }, runtime.gate);
  const subject = tool.subject(input);
  const tree = decision.probe ? 'scratch' : runtime.tree;
  const about = { call_id: call.id, tool_id: tool.name, operation: decision.operation, subject, cwd, agent, tree };

  return {
    parallel: decision.operation === 'get' && !decision.probe && !tool.alone?.(input),
    async run() {
      const {
        decision: verdict,
        rule,
        reason,
        source,
        wait_ms,
      } = await confirm(runtime, decision, { ...about, input: written });
      runtime.context.signal.throwIfAborted();
      emit({ type: 'tool_call', ...about, decision: verdict === 'allow' ? 'allow' : 'deny', rule, reason, source });
      if (verdict !== 'allow') {
        const denial = { tool_id: tool.name, subject, rule, reason };
        return { text: redactor.text(SAY.declined(reason)), error: true, denial, wait_ms };
      }

      const edits = effects.some(({ kind }) => kind === 'write');
      const fresh = edits ? decision.writes.filter((file) => !runtime.gate.disk.exists(file)) : [];
      const start = performance.now();
      const { text: raw, outcome, error = false, stop } = await perform(runtime, tool, input, decision);
      const succeeded = error ? (outcome.startsWith('exit ') ? false : undefined) : true;
      recordGuards({ tool_id: tool.name, effects }, succeeded, runtime.gate);
      const text = redactor.text(raw);
      const duration_ms = Math.round(performance.now() - start);
      emit({ type: 'tool_result', ...about, ok: !error, outcome, preview: text.slice(0, PREVIEW), duration_ms });
      await runtime.hooks.idle();
      for (const file of decision.reads) runtime.read.add(file);
      for (const file of fresh) runtime.created.add(file);
      return { text, error, stop, changed: decision.operation === 'set' && !error, failedEdit: edits && error };
    },
  };
}

/** For a conversation that goes on from a transcript: what its earlier calls read still counts as read. */
export function recallReads({ tools, gate, read }: ToolRuntime, calls: ToolCall[]): void {
  for (const call of calls) {
    const tool = tools.find(({ name }) => name === call.name);
    const parsed = tool && parse(tool, call.arguments);
    if (!parsed || 'problem' in parsed) continue;
    for (const file of decide({ tool_id: tool.name, effects: tool.effects(parsed.input) }, gate).reads) read.add(file);
  }
}

function isUsable(tool: AgentTool, gate: GateContext): boolean {
  if (!tool.modes.includes(gate.mode) || !couldAllow(tool.name, gate)) return false;
  // An MCP tool's effects do not depend on its input, so the gate can answer for it in advance.
  return (
    !tool.name.startsWith('mcp__') ||
    decide({ tool_id: tool.name, effects: tool.effects({}) }, gate).decision === 'allow'
  );
}

/** The model is shown only the tools that it could use. The gate still judges, and records, a call to another. */
export const offered = ({ tools, gate }: ToolRuntime): AgentTool[] => tools.filter((tool) => isUsable(tool, gate));
