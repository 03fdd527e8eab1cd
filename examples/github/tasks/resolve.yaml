# Save as .github/runner/resolve.yaml, beside policy.yaml
prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
rehearse: true
setup: [npm ci]
verify: [npm test]
hosts: [registry.npmjs.org]
limits: { tokens: 2000000 }
publish: pull_request
