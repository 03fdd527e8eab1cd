import type { AgentSpec } from '../../../config/task.ts';
import type { AgentPreset } from '../preset.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import { GEMINI } from './gemini.ts';

const commandPreset = ([program = '', ...args]: string[]): AgentPreset => ({
  title: program,
  program,
  launch: ({ url, key, model }) => ({
    args,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: key,
      RUNNER_MODEL: model.name,
    },
  }),
});

export const presetOf = (agent: AgentSpec): AgentPreset =>
  typeof agent === 'string' ? { claude: CLAUDE, codex: CODEX, gemini: GEMINI }[agent] : commandPreset(agent.command);
