import type { AgentPreset } from '../preset.ts';

const TOOLS = new Map([
  ['run_shell_command', 'shell_exec'],
  ['replace', 'edit_file'],
  ['glob', 'glob_search'],
  ['invoke_agent', 'spawn_agent'],
]);

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' }, toolSandboxing: false },
  tools: { exclude: ['google_web_search', 'web_fetch'] },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

export const GEMINI: AgentPreset = {
  title: 'Gemini CLI',
  program: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  providers: ['gemini'],
  helpers: { provider: 'gemini', names: /^gemini-[\w.-]*flash[\w.-]*$/ },
  launch: ({ url, key, model }) => ({
    args: [
      ...['--model', model.name, '--output-format', 'stream-json', '--approval-mode', 'yolo'],
      // It reads its settings before this flag takes effect, so the repository's hooks and MCP servers stay off.
      '--skip-trust',
    ],
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      // A second process would trust the folder from its start.
      GEMINI_CLI_NO_RELAUNCH: 'true',
    },
    files: { '.gemini/settings.json': JSON.stringify(SETTINGS) },
  }),
  read({ type, role, content, tool_id: id, tool_name, parameters, status, output, error }) {
    const { command, file_path, pattern, dir_path } = parameters ?? {};
    const subject = command ?? file_path ?? pattern ?? dir_path;
    if (type === 'tool_use') return [{ kind: 'call', id, tool: TOOLS.get(tool_name) ?? tool_name, subject }];
    if (type === 'tool_result') return [{ kind: 'result', id, ok: status === 'success', output }];
    if (type === 'message' && role === 'assistant') return [{ kind: 'message', text: content, partial: true }];
    return type === 'result' && status !== 'success' ? [{ kind: 'failure', text: error?.message }] : [];
  },
};
