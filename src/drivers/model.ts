import { invalid, StageError } from '../core/result.ts';
import type { Mode } from '../gate/call.ts';
import type { Model } from '../model/model.ts';
import { openModel } from '../model/open.ts';
import type { Limits } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';

/** The task's model for this mode. Throws if there is none, or if a cost limit could not be kept with it. */
export async function modelFor(context: RunContext, mode: Mode, limits: Limits): Promise<Model> {
  const { config, options, checkout, emit, redactor, spending } = context;
  const spec = config.task.model?.[mode];
  if (!spec)
    throw new StageError(invalid('There is no model. Add "model: provider/name" to the task, or pass --model.'));
  const model = await openModel(spec, {
    mode,
    env: options.env,
    workspace: checkout,
    emit,
    redactor,
    tokens: limits.tokens,
  });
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
  return spending ? { ...model, complete: (request) => spending.reserve().then(() => model.complete(request)) } : model;
}
