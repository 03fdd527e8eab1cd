# Each section with as few keys as it allows, so that its defaults count.
prompt: Fix the value.
model: anthropic/some-model
policy: sections-policy.yaml
verify: ['true']
limits: {}
mcp_servers:
  local: { command: 'false', optional: true }
web_search: { provider: brave }
memory: {}
hooks:
  post_tool_use: [{ command: 'true' }]
