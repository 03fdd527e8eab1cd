import { shellWord } from '../../core/shell-word.ts';
import { agentModels } from '../../drivers/outside/model.ts';
import { notInstalled } from '../../drivers/outside/preset.ts';
import { presetOf } from '../../drivers/outside/presets/find.ts';
import { limitsFor } from '../../plan/budget.ts';
import type { RunContext } from '../../runtime/context.ts';
import { missingPrograms } from './programs.ts';

/** Whether the task's outside agent is installed and can use its model. It does not start the agent. */
export async function examineAgent(context: RunContext, warn: (message: string) => void): Promise<string | undefined> {
  const { task, policy } = context.config;
  if (!task.agent) return undefined;
  const preset = presetOf(task.agent);
  if ((await missingPrograms(context, [shellWord(preset.program)], context.options.env.PATH)).length > 0) {
    // `setup` may put a program at a path in the repository.
    if (!task.setup?.length || !preset.program.includes('/')) throw new Error(notInstalled(preset));
    warn(`${preset.program} is not there yet, so \`setup\` must install it.`);
  }
  const { endpoint } = await agentModels(context, task.agent, limitsFor('act', task.limits, policy));
  return `${preset.title} with ${endpoint.name}; any key that it needs is set, but was not tried`;
}
