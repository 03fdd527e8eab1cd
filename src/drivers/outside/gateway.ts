import { overLimit } from '../../agent/budget.ts';
import { failed, type Outcome, outcomeOf } from '../../core/result.ts';
import { explain } from '../../model/advice.ts';
import type { ModelError, ModelErrorKind } from '../../model/error.ts';
import { apisOf } from '../../model/gateway/apis.ts';
import { type Gateway, type GatewayReply, serveGateway } from '../../model/gateway/serve.ts';
import { replyLimit } from '../../model/reply-limit.ts';
import { DEFAULT_RETRY, nextWait } from '../../model/retry.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { Assignment } from '../driver.ts';
import type { AgentModels } from './model.ts';

const MAX_WARNINGS = 20;
const SAVE_AFTER_MS = 2000;

/** An agent may get past these by asking differently, so it decides whether to go on. */
const AGENT_DECIDES: ModelErrorKind[] = ['request', 'overflow', 'stale_reasoning', 'not_found', 'refusal'];

export interface BudgetedGateway extends Gateway {
  /** Why the agent went without the model: the provider failed the latest request, or the gateway passed none. */
  lastError(): string | undefined;
}

/** A gateway in the agent's sandbox that counts against the stage's budget. It calls `stop` when the agent must end. */
export async function openGateway(
  context: RunContext,
  { runtime, budget, checkpoint }: Assignment,
  { endpoint, modelFor, cost }: AgentModels,
  stop: (outcome: Outcome) => void,
): Promise<BudgetedGateway> {
  const { emit, redactor } = runtime;
  const warned = new Set<string>();
  let errors: ModelError[] = [];
  let refusal: string | undefined;
  let passedAny = false;
  let saving: NodeJS.Timeout | undefined;
  let iteration = budget.spent().requests;

  function warn(message: string): void {
    if (warned.has(message) || warned.size >= MAX_WARNINGS) return;
    warned.add(message);
    emit({ type: 'warning', message });
  }

  function onRefusal(why: string): void {
    refusal = why;
    warn(`The gateway refused a request: ${why}.`);
  }

  async function admit(): Promise<string | undefined> {
    await context.spending?.reserve();
    const limit = budget.take();
    if (!limit) return undefined;
    const outcome = overLimit(limit, budget.limits);
    stop(outcome);
    return outcome.summary;
  }

  function onReply({ model, tokens, text, duration_ms }: GatewayReply): void {
    const usage = { requests: 1, ...tokens, cost_usd: cost(model, tokens) };
    budget.add(usage);
    const helper = model === endpoint.spec.name ? undefined : model;
    emit({ type: 'model_request', iteration: ++iteration, usage, duration_ms, text, agent: helper });
    saveSoon();
  }

  /** No request waits for a checkpoint, and replies that come close together share one. */
  function saveSoon(): void {
    saving ??= setTimeout(() => {
      saving = undefined;
      void checkpoint?.();
    }, SAVE_AFTER_MS);
  }

  /** Some agents try again for ever, so they get as many attempts as our own loop would make. */
  function onResult(model: string, error?: ModelError): void {
    if (error) warn(`A request to ${model} failed: ${error.message}`);
    if (model !== endpoint.spec.name) return;
    passedAny = true;
    errors = error ? [...errors, error] : [];
    if (!error || AGENT_DECIDES.includes(error.kind) || nextWait(error, errors.length, DEFAULT_RETRY) !== undefined)
      return;
    stop(failed('model', explain(error, endpoint, errors.length > 1 ? ` ${errors.length} times` : '')));
  }

  function lastError(): string | undefined {
    const error = errors.at(-1);
    if (error) return explain(error, endpoint);
    if (passedAny || !refusal) return undefined;
    return `The agent never reached ${endpoint.name}, because the gateway refused it: ${refusal}. Change the agent's settings, or the task's \`model\`.`;
  }

  const gateway = serveGateway(await runtime.context.shell.listen(), {
    ...{ endpoint, redactor, modelFor, admit, onReply, onResult, onRefusal, warn },
    apis: apisOf(endpoint),
    max_output_tokens: endpoint.spec.max_output_tokens,
    maxReplyBytes: replyLimit(endpoint.spec, budget.limits.tokens),
    onFault: (error) => stop(outcomeOf(error)),
  });
  return {
    ...gateway,
    close: () => gateway.close().finally(() => clearTimeout(saving)),
    lastError,
  };
}
