# Save as .github/runner/own-agent.yaml
prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
agent: claude
model: anthropic/claude-sonnet-5-5
# A policy file of your own must say `agents: [claude]`.
policy: default
setup: [npm ci]
verify: [npm test]
hosts: [registry.npmjs.org]
limits: { daily_cost_usd: 20 }
publish: pull_request
