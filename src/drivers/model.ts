import type { ModelSpec } from '../config/task.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { Model } from '../model/model.ts';
import { openModel } from '../model/open.ts';
import type { Limits } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

export function specFor({ config }: RunContext, mode: Mode): ModelSpec {
  const spec = config.task.model?.[mode];
  if (spec) return spec;
  throw new StageError(invalid('There is no model. Add "model: provider/name" to the task, or pass --model.'));
}

/** Puts the model on record. Throws if a cost limit could not be kept with it, or the day's is used up. */
export async function selectModel(
  { emit, spending }: RunContext,
  model: Pick<Model, 'name' | 'priced'>,
  limits: Limits,
): Promise<void> {
  const costLimit = limits.cost_usd === undefined ? spending && 'daily_cost_usd' : 'cost_usd';
  if (costLimit && !(await model.priced())) {
    const cause = `limits.${costLimit} cannot be kept, because the price of ${model.name} is unknown.`;
    const next =
      "Set the model's `price` in the task (input and output, in USD for a million tokens), or remove the limit.";
    throw new StageError(invalid(`${cause} ${next}`));
  }
  const usedUp = await spending?.usedUp();
  if (usedUp) throw new StageError(usedUp);
  emit({ type: 'model_selected', model: model.name });
}

/** The task's model for this mode, for our own loop. */
export async function modelFor(context: RunContext, mode: Mode, limits: Limits): Promise<Model> {
  const { options, checkout, emit, redactor, spending } = context;
  const how = { mode, env: options.env, workspace: checkout, emit, redactor, tokens: limits.tokens };
  const model = await openModel(specFor(context, mode), how);
  await selectModel(context, model, limits);
  return spending ? { ...model, complete: (request) => spending.reserve().then(() => model.complete(request)) } : model;
}
