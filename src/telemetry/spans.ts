// Spans by the GenAI and CI/CD conventions. They hold no content: no prompt, reply, command, path or output.
import {
  type Attributes,
  type Context,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { exitCode, type Usage } from '../core/result.ts';
import type { EventOf, Listener, RunEvent } from '../events/event.ts';

/** Our names for providers, where the conventions have another. */
const PROVIDER_NAMES: Record<string, string> = {
  gemini: 'gcp.gemini',
  vertex: 'gcp.vertex_ai',
  bedrock: 'aws.bedrock',
  azure: 'azure.ai.openai',
  foundry: 'azure.ai.inference',
  xai: 'x_ai',
};

interface ChildSpan {
  name: string;
  kind?: SpanKind;
  attributes: Attributes;
  /** Its `error.type`. */
  error?: string | false;
}

const usageOf = (usage: Usage): Attributes => ({
  'gen_ai.usage.input_tokens': usage.input_tokens,
  'gen_ai.usage.output_tokens': usage.output_tokens,
  'gen_ai.usage.cache_read.input_tokens': usage.cache_read_tokens,
  'gen_ai.usage.cache_creation.input_tokens': usage.cache_write_tokens,
  'gated_runner.cost_usd': usage.cost_usd ?? undefined,
});

function chatSpan(model: string, attributes: Attributes): ChildSpan {
  const [, provider = 'unknown', name = model] = /^([^/]+)\/(.*)$/s.exec(model) ?? [];
  const about = { 'gen_ai.provider.name': PROVIDER_NAMES[provider] ?? provider, 'gen_ai.request.model': name };
  return {
    name: `chat ${name}`,
    kind: SpanKind.CLIENT,
    attributes: { 'gen_ai.operation.name': 'chat', ...about, ...attributes },
  };
}

const toolSpan = (
  { tool_id, call_id, agent, tree }: EventOf<'tool_call' | 'tool_result'>,
  more?: Attributes,
): ChildSpan => ({
  name: `execute_tool ${tool_id}`,
  attributes: {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool_id,
    'gen_ai.tool.call.id': call_id,
    'gated_runner.sub_agent': agent !== undefined,
    'gated_runner.tree': tree,
    ...more,
  },
});

function childOf(event: RunEvent, model: string): ChildSpan | undefined {
  switch (event.type) {
    case 'model_request':
      return chatSpan(model, usageOf(event.usage));
    case 'model_retry':
      return { ...chatSpan(model, {}), error: 'retried' };
    case 'tool_call':
      return event.decision === 'deny'
        ? { ...toolSpan(event, { 'gated_runner.rule': event.rule }), error: 'declined' }
        : undefined;
    case 'tool_result':
      return { ...toolSpan(event), error: !event.ok && 'tool_error' };
    case 'check': {
      const passed = event.exit_code === 0;
      const attributes = {
        'cicd.pipeline.task.name': event.kind,
        'cicd.pipeline.task.run.result': passed ? 'success' : 'failure',
        'process.exit.code': event.exit_code,
        'gated_runner.tree': event.tree,
      };
      // The other kinds ask a question, and may well exit with 1.
      return {
        name: `check ${event.kind}`,
        attributes,
        error: !passed && ['setup', 'verify'].includes(event.kind) && 'check_failed',
      };
    }
    default:
      return undefined;
  }
}

const stageAttributes = ({ stage, task, session_id, origin }: EventOf<'session_start'>): Attributes => ({
  'gen_ai.operation.name': 'invoke_agent',
  'gen_ai.agent.name': task,
  'gen_ai.conversation.id': session_id,
  'gated_runner.stage': stage,
  'gated_runner.repository': origin?.repository,
  'gated_runner.thread_url': origin?.thread_url,
  'vcs.ref.base.revision': origin?.base_commit,
  'cicd.pipeline.run.url.full': origin?.ci_run_url,
});

function end(span: Span, error: ChildSpan['error'], ts: string): void {
  if (error) span.setAttribute('error.type', error).setStatus({ code: SpanStatusCode.ERROR });
  span.end(new Date(ts));
}

/** Records one span for the stage, under `job`, and one in it for each model request, tool call and check. */
export function spanRecorder(tracer: Tracer, job: Context): Listener {
  let stage: Span | undefined;
  let model = '';
  return (event) => {
    const startTime = new Date(Date.parse(event.ts) - ('duration_ms' in event ? event.duration_ms : 0));
    if (event.type === 'session_start') {
      stage = tracer.startSpan(`invoke_agent ${event.task}`, { startTime, attributes: stageAttributes(event) }, job);
    }
    if (event.type === 'model_selected') model = event.model;
    if (!stage) return;
    const child = childOf(event, model);
    if (child)
      end(tracer.startSpan(child.name, { ...child, startTime }, trace.setSpan(job, stage)), child.error, event.ts);
    if (event.type === 'session_end') {
      const { status, reason, plan_id, usage } = event;
      stage.setAttributes({ ...usageOf(usage), 'gated_runner.status': status, 'gated_runner.plan_id': plan_id });
      end(stage, exitCode(event) !== 0 && status !== 'needs_approval' && (reason ?? status), event.ts);
    }
  };
}
