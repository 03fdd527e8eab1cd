import type { LooseJson } from '../../../model/gateway/apis.ts';
import type { AgentPreset, AgentReport } from '../preset.ts';

const TOOLS = new Map([
  ['Bash', 'shell_exec'],
  ['Read', 'read_file'],
  ['Write', 'write_file'],
  ['Edit', 'edit_file'],
  ['Glob', 'glob_search'],
  ['Grep', 'grep_search'],
  ['Agent', 'spawn_agent'],
]);

function readBlock(block: LooseJson): AgentReport[] {
  if (block?.type === 'tool_use') {
    const { command, file_path, pattern, description } = block.input ?? {};
    const subject = command ?? file_path ?? pattern ?? description;
    return [{ kind: 'call', id: block.id, tool: TOOLS.get(block.name) ?? block.name, subject }];
  }
  if (block?.type !== 'tool_result') return [];
  const output = Array.isArray(block.content) ? block.content[0]?.text : block.content;
  return [{ kind: 'result', id: block.tool_use_id, ok: !block.is_error, output }];
}

export const CLAUDE: AgentPreset = {
  title: 'Claude Code',
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  providers: ['anthropic', 'bedrock', 'vertex', 'foundry'],
  helpers: { provider: 'anthropic', names: /^claude-([\d-]+-)?haiku[\w.-]*$/ },
  instructions: ['CLAUDE.md', '.claude/CLAUDE.md'],
  launch: ({ url, key, model }) => ({
    args: [
      ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      ...['--model', model.name, ...(model.effort ? ['--effort', model.effort] : [])],
      // The repository's settings, hooks and MCP servers stay off.
      ...['--setting-sources', 'user', '--strict-mcp-config'],
      ...['--dangerously-skip-permissions', '--disallowedTools', 'WebSearch,WebFetch'],
    ],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      // Sub-agents ask for a model by these names.
      ANTHROPIC_DEFAULT_OPUS_MODEL: model.name,
      ANTHROPIC_DEFAULT_SONNET_MODEL: model.name,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // It would not skip its permission prompts for root otherwise.
      IS_SANDBOX: '1',
      // The clouds refuse the features that only Anthropic's own API has.
      ...(model.provider !== 'anthropic' && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }),
    },
  }),
  read({ type, message, is_error, result, errors }) {
    // After an API error its `subtype` still says "success".
    if (type === 'result') return [{ kind: is_error ? 'failure' : 'message', text: result ?? errors?.[0] }];
    return Array.isArray(message?.content) ? message.content.flatMap(readBlock) : [];
  },
};
