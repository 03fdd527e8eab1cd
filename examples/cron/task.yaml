name: upgrade
prompt: Upgrade the outdated dependencies within their semver ranges, and fix whatever that breaks.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
when: "npm ci || exit 2; ! npm outdated"
verify: [npm ci, npm test]
hosts: [registry.npmjs.org]
publish: pull_request
