# Save as .github/runner/upgrade.yaml, beside upgrade-policy.yaml
# It does not rehearse: no new version of a package is installed, or run, until a person has approved the plan.
prompt: Upgrade the outdated dependencies, within their major versions, and fix whatever that breaks.
model: anthropic/claude-sonnet-5-5
policy: upgrade-policy.yaml
every: 20h # A little under a day, since schedules start late.
# `npm outdated` needs the packages installed. An install that fails is not "nothing to do", so it exits 2.
when: "npm ci || exit 2; ! npm outdated"
probes: [npm ci, npm outdated, npm test]
verify: [npm ci, npm test]
hosts: [registry.npmjs.org]
limits: { tokens: 1000000 }
publish: pull_request
