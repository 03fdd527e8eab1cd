import type { Limits } from '../plan/plan.ts';
import type { RunContext } from '../runtime/context.ts';
import type { OpenDriver } from './driver.ts';
import { loopDriver } from './loop.ts';
import { modelFor } from './model.ts';

/** Who works before approval: the task's outside agent, or else our loop. */
export const planningDriver: OpenDriver = async (context, assignment) => {
  const { agent } = context.config.task;
  if (!agent) return loopDriver(context, assignment);
  const { outsideDriver } = await import('./outside/driver.ts');
  return outsideDriver(context, assignment, agent);
};

/** Throws as that driver would, so that a missing key is reported before a long `setup` and not after it. */
export async function requireModel(context: RunContext, limits: Limits): Promise<void> {
  const { setup, agent } = context.config.task;
  if (!setup?.length) return;
  const quiet = { ...context, emit: () => {} };
  if (agent) await import('./outside/model.ts').then(({ agentModels }) => agentModels(quiet, agent, limits));
  else await modelFor(quiet, 'plan', limits);
}
