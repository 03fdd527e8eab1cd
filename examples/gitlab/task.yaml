# The task of .gitlab-ci.yml. The model works on a throw-away tree, so the plan is a diff whose checks have passed.
name: upgrade
prompt: Upgrade the outdated dependencies within their semver ranges, and fix whatever that breaks.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
rehearse: true
setup: [npm ci]
verify: [npm test]
hosts: [registry.npmjs.org]
publish: pull_request
