name: most
prompt_file: prompt.md
inputs: { what: the value }
model:
  plan: openai/some-model
  act:
    provider: openai-compatible
    name: some-model
    base_url: https://models.example.com/v1
    api_key_env: MODEL_KEY
    effort: low
    context_window: 100000
    max_output_tokens: 8000
    price: { input: 1, output: 2, cache_read: 0.1, cache_write: 1.25 }
policy: [default, most-policy.yaml]
tools: [memory]
edit_tool: patch
when: 'true'
probes: [cat value.txt]
verify: [grep -q fixed value.txt]
hosts: [registry.example.com]
env: [PORT]
limits: { iterations: 20, tool_calls_per_iteration: 5, tokens: 100000, minutes: 10 }
mcp_servers:
  local: { command: 'false', args: [a, 1], env: { A: b }, read_only: ['get_*'], trust_annotations: true, optional: true, timeout: 5 }
  remote: { url: 'http://127.0.0.1:${PORT}/mcp', headers: { X-Name: a }, optional: true }
web_search: { provider: searxng, base_url: 'https://search.example.com', api_key_env: SEARCH_KEY }
memory:
  dir: notes
  embeddings: { base_url: 'https://models.example.com/v1', name: some-model, api_key_env: MODEL_KEY }
hooks:
  pre_tool_use: [{ type: command, command: 'true', env: [PORT], matcher: shell_exec, timeout: 5, blocking: true }]
publish: none
