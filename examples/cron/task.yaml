name: upgrade
prompt: Upgrade the outdated dependencies within their semver ranges, and fix whatever that breaks.
model: anthropic/claude-sonnet-5-5
policy: policy.yaml
# A new major version keeps `when` true, so without these two every tick would plan again.
every: 24h
limits: { daily_cost_usd: 5 }
when: "npm ci || exit 2; ! npm outdated"
verify: [npm ci, npm test]
hosts: [registry.npmjs.org]
publish: pull_request
