import type { AgentSpec, ModelSpec } from '../../config/task.ts';
import { fnmatch } from '../../core/fnmatch.ts';
import { invalid, StageError } from '../../core/result.ts';
import type { TokenCounts } from '../../model/adapter.ts';
import { type ModelEndpoint, resolveEndpoint } from '../../model/endpoint.ts';
import { PRESETS } from '../../model/presets.ts';
import { findPricing } from '../../model/price.ts';
import type { Limits } from '../../plan/plan.ts';
import type { RunContext } from '../../runtime/context.ts';
import { selectModel, specFor } from '../model.ts';
import type { AgentPreset } from './preset.ts';
import { presetOf } from './presets/find.ts';

/** The models that an outside agent may use. */
export interface AgentModels {
  endpoint: ModelEndpoint;
  /** The model to send in place of the one that the agent asks for, or nothing to refuse it. */
  modelFor(name: string): string | undefined;
  cost(name: string, tokens: TokenCounts): number | null;
}

function providerFor({ provider }: ModelSpec, { title, providers }: AgentPreset): keyof typeof PRESETS {
  if (provider !== 'replay' && (providers?.includes(provider) ?? true)) return provider;
  const next = providers
    ? `Use a model of ${providers.join(', ')}. For another server with that API, set model.base_url.`
    : 'Name the model that it should use.';
  throw new StageError(invalid(`The agent ${title} cannot work with the provider ${provider}. ${next}`));
}

/** Sends nothing. Throws if the agent cannot use the task's model, or if its key or a needed price is missing. */
export async function agentModels(context: RunContext, agent: AgentSpec, limits: Limits): Promise<AgentModels> {
  const preset = presetOf(agent);
  const { config, options, checkout, emit, redactor } = context;
  const spec = specFor(context, 'plan');
  const provider = providerFor(spec, preset);
  const how = { env: options.env, workspace: checkout, emit, redactor };
  const endpoint = await resolveEndpoint(spec, PRESETS[provider], how);
  const pricing = await findPricing(endpoint);
  await selectModel(context, { name: endpoint.name, priced: async () => pricing !== undefined }, limits);

  const { helpers } = preset;
  const table = helpers?.provider === provider && !spec.price ? await import('../../model/price-table.ts') : undefined;
  const isListed = (name: string): boolean =>
    config.policy.every(({ models = ['*'] }) => models.some((pattern) => fnmatch(pattern, `${provider}/${name}`)));
  return {
    endpoint,
    modelFor(name) {
      if (name === spec.name) return name;
      if (!helpers?.names.test(name)) return undefined;
      // Elsewhere the helper has another name, if it is offered at all. The task's model then does its job.
      return provider === helpers.provider && isListed(name) ? name : spec.name;
    },
    cost(name, tokens) {
      // A helper without a price of its own counts at the task's model's, which is the higher.
      const own = name === spec.name ? undefined : table?.lookUp(endpoint.preset.prices ?? '', name);
      return (own ?? pricing)?.cost(tokens) ?? null;
    },
  };
}
