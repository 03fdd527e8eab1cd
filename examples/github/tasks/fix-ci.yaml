# Save as .github/runner/fix-ci.yaml, beside policy.yaml
prompt: The tests fail on this pull request. Find the cause and fix it. Do not weaken or skip a test.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
# The pull request may change dependencies, so they are installed from its head, in the sandbox.
when: "! (npm ci && npm test)"
probes: [npm ci, npm test]
verify: [npm ci, npm test]
hosts: [registry.npmjs.org]
limits: { tokens: 1000000 }
publish: push
