import type { AgentPreset } from '../preset.ts';

const TOOLS = new Map([
  ['run_shell_command', 'shell_exec'],
  ['replace', 'edit_file'],
  ['glob', 'glob_search'],
  ['invoke_agent', 'spawn_agent'],
]);

/** It works unattended only in a folder that it trusts, and then reads that folder's settings. These override them. */
const SYSTEM_SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' }, toolSandboxing: false },
  hooksConfig: { enabled: false },
  mcp: { serverCommand: '' },
  tools: { sandbox: false, discoveryCommand: '', exclude: ['google_web_search', 'web_fetch'] },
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
  launch: ({ url, key, model, home }) => ({
    args: [
      ...['--model', model.name, '--output-format', 'stream-json', '--approval-mode', 'yolo'],
      ...['--extensions', 'none', '--allowed-mcp-server-names', key],
    ],
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: `${home}/.gemini/system.json`,
    },
    files: { '.gemini/system.json': JSON.stringify(SYSTEM_SETTINGS) },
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
