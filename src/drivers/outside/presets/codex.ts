import type { LooseJson } from '../../../model/gateway/apis.ts';
import type { AgentPreset, AgentReport } from '../preset.ts';

function readItem(event: string, item: LooseJson): AgentReport[] {
  const { id, type, status, command, changes } = item ?? {};
  const completed = event === 'item.completed';
  if (type === 'agent_message') return completed ? [{ kind: 'message', text: item.text }] : [];
  if (type !== 'command_execution' && type !== 'file_change') return [];
  const files = Array.isArray(changes) ? changes.map((change) => change?.path) : [];
  const [tool, subject] = type === 'file_change' ? ['apply_patch', files] : ['shell_exec', command];
  const result: AgentReport = { kind: 'result', id, ok: status === 'completed', output: item.aggregated_output };
  return [{ kind: 'call', id, tool, subject }, ...(completed ? [result] : [])];
}

export const CODEX: AgentPreset = {
  title: 'Codex',
  program: 'codex',
  install: 'npm install -g @openai/codex',
  providers: ['openai', 'azure', 'xai', 'groq', 'openrouter', 'ollama', 'openai-compatible'],
  helpers: { provider: 'openai', names: /^gpt-[\w.-]+-(mini|nano)$/ },
  launch: ({ url, key, model: { name, effort, context_window } }) => ({
    args: ['exec', '--json', '--ephemeral', '--dangerously-bypass-approvals-and-sandbox', '-'],
    env: { RUNNER_GATEWAY_KEY: key },
    files: {
      '.codex/config.toml': [
        `model = ${JSON.stringify(name)}`,
        ...(effort ? [`model_reasoning_effort = ${JSON.stringify(effort)}`] : []),
        ...(context_window ? [`model_context_window = ${context_window}`] : []),
        // The built-in provider would try a WebSocket first.
        'model_provider = "gateway"',
        `model_providers.gateway = { name = "gateway", base_url = "${url}/v1", env_key = "RUNNER_GATEWAY_KEY", wire_api = "responses" }`,
        // A login shell would reset PATH, and lose the job's toolchains.
        'allow_login_shell = false',
        // The prompt has AGENTS.md.
        'project_doc_max_bytes = 0',
        'web_search = "disabled"',
        'features.plugins = false',
        'features.hooks = false',
        'analytics.enabled = false',
        'check_for_update_on_startup = false',
      ].join('\n'),
    },
  }),
  read: ({ type, item, error }) =>
    type === 'turn.failed' ? [{ kind: 'failure', text: error?.message }] : readItem(type, item),
};
