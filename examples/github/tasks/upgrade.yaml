# Save as .github/runner/upgrade.yaml
prompt: Upgrade the outdated dependencies, within their major versions, and mend whatever that breaks.
model: anthropic/claude-sonnet-5-5
# `npm outdated` needs the packages installed. An install that fails is not "nothing to do", so it exits 2.
when: "npm ci || exit 2; ! npm outdated"
probes: [npm ci, npm outdated, npm test]
verify: [npm ci, npm test]
hosts: [registry.npmjs.org]
limits: { tokens: 1000000 }
publish: pull_request
