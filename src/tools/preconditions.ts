import { refuseUnpatchable } from './git/unpatchable.ts';
import type { Tool, ToolSetup } from './tool.ts';

/** Adds the refusals that need a look at the repository, which the gate cannot take. */
export const withPreconditions = (tool: Tool, setup: ToolSetup): Tool => ({
  ...tool,
  async run(input, context, decision) {
    const effects = tool.effects(input);
    if (effects.some(({ kind }) => kind === 'write')) await refuseUnpatchable(decision.writes, setup, context);
    for (const effect of decision.class === 'read' || decision.probe ? [] : effects) {
      if (effect.kind !== 'run' || !/commit|push/.test(effect.script)) continue;
      await (await import('./git/script.ts')).checkGitIn(effect, setup, context);
    }
    return tool.run(input, context, decision);
  },
});
