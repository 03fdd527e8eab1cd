# Save as .github/runner/fix-ci.yaml, beside policy.yaml
prompt: >-
  CI fails on this pull request. Find the cause from its log and fix it. Do not weaken or skip a test.
  If the cause is not in the code, change nothing and say what it is.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
rehearse: true
# The pull request may change dependencies, so they are installed from its head, in the sandbox.
setup: [npm ci]
verify: [npm test]
hosts: [registry.npmjs.org]
limits: { tokens: 1000000 }
publish: push
